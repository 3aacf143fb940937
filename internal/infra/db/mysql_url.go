package db

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/hongyan-sms/hongyan/internal/infra/address"
)

// verifyCA is a value of the option tls. The certificates that MySQL makes for itself name no host.
const verifyCA = "verify-ca"

// ConnectMySQL returns a plain pool for a mysql:// URL, whose sessions are as the server sets them.
func ConnectMySQL(rawURL string) (*sql.DB, error) {
	config, err := parseMySQL(rawURL)
	if err != nil {
		return nil, err
	}
	config.Params = nil
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// connectorFor returns a connector that sets each session's variables: the URL's, requiredVariables and more.
func connectorFor(config *mysql.Config, more map[string]string) (driver.Connector, error) {
	config = config.Clone()
	maps.Copy(config.Params, more)
	return mysql.NewConnector(config)
}

func parseMySQL(rawURL string) (*mysql.Config, error) {
	parsed, err := url.Parse(rawURL)
	// Neither err nor what stands before a stray @ may be shown: they hold the password.
	if err != nil || parsed.Scheme != "mysql" || parsed.Hostname() == "" || len(parsed.Path) < 2 || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
		return nil, errors.New("the URL must look like mysql://user:password@host:port/schema, with any @ / ? # % in the password percent-encoded")
	}
	options, err := address.Query(parsed)
	if err != nil {
		return nil, err
	}
	private, err := takePrivateTLS(options)
	if err != nil {
		return nil, err
	}
	if err := checkDriverOptions(options); err != nil {
		return nil, err
	}
	query := strings.ReplaceAll(options.Encode(), "%2C", ",") // The driver does not decode a list of charsets.
	config, err := mysql.ParseDSN("tcp(" + net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), "3306")) + ")/?" + query)
	if err != nil {
		return nil, fmt.Errorf("the URL's options: %w", err)
	}
	config.Params, err = sessionVariables(config.Params) // The driver takes any option that it does not know for a variable.
	if err != nil {
		return nil, err
	}
	if private != nil {
		config.TLS = private
	}
	config.DBName = strings.TrimPrefix(parsed.Path, "/")
	config.User = parsed.User.Username()
	config.Passwd, _ = parsed.User.Password()
	config.Timeout = cmp.Or(config.Timeout, 5*time.Second)
	config.Logger = &mysql.NopLogger{}
	config.InterpolateParams = true
	config.ClientFoundRows = true
	config.MultiStatements = true
	return config, nil
}

// takePrivateTLS takes out the options for a private CA, which the driver lacks. It returns nil if there are none.
func takePrivateTLS(options url.Values) (*tls.Config, error) {
	mode := strings.ToLower(options.Get("tls"))
	if options.Get(address.CA) == "" {
		options.Del(address.CA)
		if mode == verifyCA {
			return nil, refuseOption("tls", "checks no name, so any certificate of a public CA would pass", "Give ca too.")
		}
		return nil, nil
	}
	config, err := address.TLS(options, mode == "" || mode == "true" || mode == "1" || mode == verifyCA)
	if err != nil {
		return nil, err
	}
	options.Del(address.CA)
	options.Del("tls")
	if mode == verifyCA {
		config.InsecureSkipVerify = true // The chain is checked below.
		config.VerifyConnection = func(state tls.ConnectionState) error {
			chain := x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
			for _, certificate := range state.PeerCertificates[1:] {
				chain.Intermediates.AddCert(certificate)
			}
			_, err := state.PeerCertificates[0].Verify(chain)
			return err
		}
	}
	return config, nil
}
