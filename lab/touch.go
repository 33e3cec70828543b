package lab

// Touch says that the script has called into s by means of its own, so that
// the next [Cluster.Settle] looks at it even if it has sent nothing.
func (c *Cluster) Touch(s *Server) {
	if s.Up() {
		s.life.stirred.Store(true)
	}
}
