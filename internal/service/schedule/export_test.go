package schedule

// AwaitRounds returns once a running node has made so many. It hears its bell only between two, and the bell holds one ring.
func (s *Service) AwaitRounds(rounds int) {
	for range rounds + 2 {
		s.wake <- struct{}{}
	}
}
