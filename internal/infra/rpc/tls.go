package rpc

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"
)

var errWrongKey = errors.New("the other end does not hold this installation's secret key")

// deriveTLSConfig derives one key pair from the secret, so that nodes authenticate each other with no
// certificate to issue or renew.
func deriveTLSConfig(secret []byte) (*tls.Config, error) {
	seed, err := hkdf.Key(sha256.New, secret, nil, "hongyan internal endpoint", ed25519.SeedSize)
	if err != nil {
		return nil, err
	}
	private := ed25519.NewKeyFromSeed(seed)
	public := private.Public().(ed25519.PublicKey)
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, NextProtos: []string{"h2"},
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}},
		ClientAuth:   tls.RequireAnyClientCert,
		// The handshake still proves that the peer holds its certificate's key, and VerifyConnection that the key is ours.
		InsecureSkipVerify: true, //nolint:gosec // See above.
		VerifyConnection: func(peer tls.ConnectionState) error {
			if len(peer.PeerCertificates) == 0 || !public.Equal(peer.PeerCertificates[0].PublicKey) {
				return errWrongKey
			}
			return nil
		},
	}, err
}
