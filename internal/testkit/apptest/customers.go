package apptest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/stretchr/testify/require"
)

// ImportCustomersRequest is the request that imports a file of customers and waits for the result.
const ImportCustomersRequest = "POST /imports?kind=customers&wait=true"

// AddCustomers imports customers named N0, N1… with an attribute n, and returns their numbers in order.
func (s *Shop) AddCustomers(count int) []string {
	s.T.Helper()
	numbers := make([]string, count)
	var file strings.Builder
	file.WriteString("phone,name,n\n")
	for i := range numbers {
		numbers[i] = fmt.Sprintf("+86139%08d", i)
		fmt.Fprintf(&file, "%s,N%d,%d\n", numbers[i], i, i)
	}
	s.ImportCustomers("", file.String())
	return numbers
}

// ImportCustomers imports a file and returns the finished import. The options are a query such as "&dry_run=true".
func (s *Shop) ImportCustomers(options, file string) Object {
	s.T.Helper()
	return s.Call(ImportCustomersRequest+options, []byte(file))
}

// CustomerID returns the ID of the customer who has a mainland number, which may begin with +86.
func (s *Shop) CustomerID(number string) string {
	s.T.Helper()
	return s.Items("/customers?phone=" + strings.TrimPrefix(number, "+86"))[0]["id"].(string)
}

// ErasePhone erases the customer who has a mainland number, and requires that the erasure finishes within the request.
func (s *Shop) ErasePhone(number string) {
	s.T.Helper()
	require.Equal(s.T, http.StatusOK, s.Try("DELETE /customers/"+s.CustomerID(number), nil).Status)
}

// EraseCustomers erases customers by ID, and waits until every erasure is done.
func (s *Shop) EraseCustomers(ids ...string) {
	s.T.Helper()
	for _, id := range ids {
		s.Call("DELETE /customers/"+id, nil)
	}
	for _, id := range ids {
		Until(s.T, "the erasure is done", func() bool { return s.Call("GET /erasures/"+id, nil)["state"] == "done" })
	}
}

// ConsentStatuses returns each customer's consent status, in the order of their phone numbers.
func (s *Shop) ConsentStatuses() (statuses []any) {
	s.T.Helper()
	for _, customer := range s.Items("/customers") {
		statuses = append(statuses, customer["consent"].(Object)["status"])
	}
	return statuses
}

// CountMatches returns how many customers match a segment rule.
func (s *Shop) CountMatches(rule string) int {
	s.T.Helper()
	return int(s.Call("POST /segments/preview", Object{"rule": rule})["count"].(float64))
}
