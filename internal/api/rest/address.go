package rest

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

type addressKey struct{}

// clientAddress returns the address that a request came from.
func clientAddress(ctx context.Context) netip.Addr {
	address, _ := ctx.Value(addressKey{}).(netip.Addr)
	return address
}

// ClientNetwork returns what rate limits count a client by: its IPv4 address, or its IPv6 /64, since one subscriber has
// a whole /64.
func ClientNetwork(ctx context.Context) string {
	address := clientAddress(ctx)
	network, _ := address.Prefix(min(64, address.BitLen()))
	return network.String()
}

// withClientAddress follows X-Forwarded-For backwards from the peer, but only as far as trusted proxies wrote it.
func withClientAddress(ctx context.Context, r *http.Request, proxies []netip.Prefix) context.Context {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		trusted := slices.ContainsFunc(proxies, func(network netip.Prefix) bool { return network.Contains(address) })
		earlier, err := netip.ParseAddr(strings.TrimSpace(hop))
		if err != nil || !trusted {
			break
		}
		address = earlier.Unmap()
	}
	return context.WithValue(ctx, addressKey{}, address.WithZone(""))
}
