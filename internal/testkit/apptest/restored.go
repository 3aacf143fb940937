package apptest

import "github.com/stretchr/testify/require"

// WithKeysReleased lets the API keys of a restored node work again, and leaves sending and jobs held.
func (n *Node) WithKeysReleased() *Node {
	require.NoError(n.t, n.Holds.Keys.Release(n.t.Context()))
	return n
}
