package sms

import (
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

// A word that people also use for other things counts only as the whole reply, or before a courtesy. A plain demand
// counts at the start of any reply, unless it goes on as in "Stop by the shop".
var (
	notWords  = regexp.MustCompile(`[^\p{L}\p{N}]+`)
	courtesy  = `please|pls|thanks|thank you|thx|now|谢谢|多谢|请`
	wholeWord = regexp.MustCompile(`^(?:(?:` + courtesy + `) ?)*(?:回复? ?)?` +
		`(?:r+|td|t|n|stop|end|quit|cancel|revoke|arret|arrêt|取消|停止)(?: ?(?:` + courtesy + `))*$`)
	demand = regexp.MustCompile(`^(?:(?:` + courtesy + `|我要|我想|麻烦|帮我|回复?|td|r|t) ?)*` +
		`(?:退[订訂](?:[^单單]|$)|拒收|取消订阅|(?:不要|别)再?(?:给我)?发(?:了|短信|信息|消息)|` +
		`(?:stop ?all|unsubscribe|opt ?out|stop (?:it|this|these|stop|texting|sending|messaging|contacting|messages|texts))\b)`)
	demandAsClause = regexp.MustCompile(` (?:退订|退訂|拒收)(?: |$)`)
	stopAsSentence = regexp.MustCompile(`^\s*stop\s*[.!,;:\n。]`)
)

// IsOptOut reports whether a reply asks for no more marketing.
func IsOptOut(reply string) bool {
	text := strings.ToLower(width.Fold.String(reply))
	words := strings.TrimSpace(notWords.ReplaceAllString(text, " "))
	return wholeWord.MatchString(words) || demand.MatchString(words) || demandAsClause.MatchString(words) ||
		stopAsSentence.MatchString(text)
}
