package egress

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Tunnels such as Clash answer every name with an address of this range, and look the name up at their far end.
var fakeRange = netip.MustParsePrefix("198.18.0.0/15")

// Ranges that netip counts as public, though they lead to a provider's own network or wrap another address.
var notPublic = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),
	netip.MustParsePrefix("100.64.0.0/10"),
	netip.MustParsePrefix("192.0.0.0/24"),
	fakeRange,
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

func isFake(address netip.Addr) bool { return fakeRange.Contains(address.Unmap()) }

// Endings of names that only a local network resolves.
var localNames = []string{".localhost", ".local", ".localdomain", ".internal", ".intranet", ".lan", ".home", ".corp", ".home.arpa", ".svc"}

func isLocalName(host string) bool {
	host = strings.ToLower(strings.TrimSuffix(host, "."))
	return !strings.Contains(host, ".") || slices.ContainsFunc(localNames, func(ending string) bool { return strings.HasSuffix(host, ending) })
}

// LooksPrivate reports whether a URL's spelling shows that nobody on the internet can reach it. It looks nothing up.
func LooksPrivate(rawURL string) bool {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return true
	}
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil {
		return !isPublic(address)
	}
	return isLocalName(parsed.Hostname())
}
