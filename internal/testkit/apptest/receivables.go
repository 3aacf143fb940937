package apptest

import "maps"

// AddInvoice adds a receivable of 1,000 from Acme, due on 2024-05-01, unless fields say otherwise, and returns its path.
func (s *Shop) AddInvoice(number string, fields Object) string {
	s.T.Helper()
	body := Object{"number": number, "customer": "Acme", "amount": "1000", "due_date": "2024-05-01"}
	maps.Copy(body, fields)
	return "/receivables/" + s.Create("/receivables", body)
}
