package released_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFirstReleasesOverpaidInvoiceBecomesACredit(t *testing.T) {
	t.Parallel()
	var r record
	require.NoError(t, json.Unmarshal(read(t, "testdata/1/record.json"), &r))
	shop := open(t, "testdata/1", r, map[string]string{"receivable": `
		UPDATE receivables SET paid = 30100 WHERE number = 'A-2';
		UPDATE receivable_payments SET amount = 30100, imported = TRUE;`})
	require.Subset(t, shop.Items("/receivables?state=open&number=A-2")[0], object{"open_amount": "-3.00", "days_overdue": 0.0})
}
