package api

func (s *server) importRoutes() {}
