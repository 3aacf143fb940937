package schedule

// AwaitRounds returns once a running node has completed that many rounds. The runner receives from wake only between
// rounds, and wake buffers one value, hence the two extra sends.
func (s *Service) AwaitRounds(rounds int) {
	for range rounds + 2 {
		s.wake <- struct{}{}
	}
}
