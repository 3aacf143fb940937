package api

func (s *server) segmentRoutes() {}
