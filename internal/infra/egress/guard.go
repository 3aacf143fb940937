package egress

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"

	"github.com/hongyan-sms/hongyan/internal/problem"
)

// ErrPrivate refuses a target on a private network.
var ErrPrivate = problem.Define(problem.Invalid, "private_address",
	"this address is private or local, and the operator does not allow those",
	"此地址属于内网或本机，需由运维人员放开限制")

// Ranges that netip counts as public, though they lead to a provider's own network or wrap another address.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	netip.MustParsePrefix("198.18.0.0/15"),
	netip.MustParsePrefix("240.0.0.0/4"),
	netip.MustParsePrefix("::/96"),
	netip.MustParsePrefix("64:ff9b::/32"),
	netip.MustParsePrefix("2001::/32"),
	netip.MustParsePrefix("2002::/16"),
	netip.MustParsePrefix("fec0::/10"),
}

func isPublic(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	return address.IsGlobalUnicast() && !address.IsPrivate() &&
		!slices.ContainsFunc(notPublic, func(reserved netip.Prefix) bool { return reserved.Contains(address) })
}

// plainlyPrivate catches a mistake when a channel is made. The guard is refusePrivate.
func plainlyPrivate(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && !isPublic(address) || strings.EqualFold(host, "localhost")
}

// refusePrivate sees the address that is about to be dialled, so no DNS answer can get round it.
func refusePrivate(_, address string, _ syscall.RawConn) error {
	if parsed, err := netip.ParseAddrPort(address); err != nil || !isPublic(parsed.Addr()) {
		return ErrPrivate.New().WithHint("--allow-private-targets allows them")
	}
	return nil
}

// Endings of names that only a local network resolves.
var localNames = []string{".localhost", ".local", ".localdomain", ".internal", ".intranet", ".lan", ".home", ".corp", ".home.arpa", ".svc"}

// LooksPrivate reports whether a URL's spelling shows that nobody on the internet can reach it. It looks nothing up.
func LooksPrivate(rawURL string) bool {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return true
	}
	host := strings.ToLower(strings.TrimSuffix(parsed.Hostname(), "."))
	if address, err := netip.ParseAddr(host); err == nil {
		return !isPublic(address)
	}
	return !strings.Contains(host, ".") || slices.ContainsFunc(localNames, func(ending string) bool { return strings.HasSuffix(host, ending) })
}
