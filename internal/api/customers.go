package api

func (s *server) customerRoutes() {}
