package db

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const someMySQL = "mysql://user:hunter2@db/hongyan?"

func TestOptionsThatAreSafeAreHonoured(t *testing.T) {
	config, err := parseMySQL(someMySQL + "sql_mode=%27TRADITIONAL,ONLY_FULL_GROUP_BY%27&time_zone=%2B08:00&innodb_lock_wait_timeout=7&timeout=9s" +
		"&transaction_isolation=READ-COMMITTED&autocommit=true&charset=utf8mb4,utf8&parseTime=True&loc=Asia/Shanghai&interpolateParams=true&tls=true")
	require.NoError(t, err)
	require.Subset(t, config.Params, map[string]string{
		"sql_mode": "'TRADITIONAL,ONLY_FULL_GROUP_BY'", "time_zone": "'+08:00'", "innodb_lock_wait_timeout": "7", "autocommit": "1",
	})
	require.Equal(t, 9*time.Second, config.Timeout)
	require.Equal(t, "db", config.TLS.ServerName)

	config, err = parseMySQL(someMySQL)
	require.NoError(t, err)
	require.Contains(t, config.Params["sql_mode"], "STRICT_TRANS_TABLES", "whatever the server's default")
}

func TestOtherOptionsAreRefusedByName(t *testing.T) {
	for options, why := range map[string]string{
		"sql_mode=":                              "sql_mode is not strict",
		"sql_mode=STRICT_ALL_TABLES,ANSI_QUOTES": "sql_mode has ANSI_QUOTES",
		"transaction_isolation=SERIALIZABLE":     "transaction_isolation must be 'READ-COMMITTED'",
		"wait_timeout=28800":                     "wait_timeout must be 10",
		"autocommit=0":                           "autocommit must be 1",
		"sql_log_bin=0":                          "sql_log_bin is neither",
		"password=hunter2":                       "password is neither",
		"useSSL=true":                            "useSSL is another driver's. For TLS write tls=true",
		"time_zone=UTC',sql_log_bin='0":          "time_zone is not a plain value",
		"charset=utf8":                           "charset is not utf8mb4",
		"clientFoundRows=false":                  "clientFoundRows must be true",
		"strict=true":                            "strict is no longer",
		"tls=true&tls=false":                     "tls twice",
		"tls":                                    "cannot be read",
		"tls=verify-ca":                          "Give ca too",
		"tls=skip-verify&ca=ca.pem":              "does not ask for TLS that checks",
		"ca=":                                    "ca is empty",
		"ca=missing.pem":                         "open missing.pem",
		"ca=db.go":                               "holds no certificate",
	} {
		_, err := parseMySQL(someMySQL + options)
		require.ErrorContains(t, err, why)
		require.NotContains(t, err.Error(), "hunter2")
	}
}
