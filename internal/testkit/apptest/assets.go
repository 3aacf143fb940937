package apptest

import "net/url"

// PosterPNG is the content of a file that is detected as a PNG image.
const PosterPNG = "\x89PNG\r\n\x1a\nposter"

// UploadAsset uploads a file that is declared as image/png, whatever its content, and returns the asset's path.
func (s *Shop) UploadAsset(name, content string) string {
	s.T.Helper()
	asset := s.Call("POST /assets?filename="+url.QueryEscape(name), []byte(content), "Content-Type", "image/png")
	return "/assets/" + asset["id"].(string)
}

// AssetLink returns a public URL for the asset at a path.
func (s *Shop) AssetLink(asset string) string {
	s.T.Helper()
	return s.Call("POST "+asset+"/link", nil)["url"].(string)
}
