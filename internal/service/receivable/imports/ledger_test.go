package imports

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestARunningBalanceIsAskedAbout(t *testing.T) {
	const a, b, receipt = "A,甲,1000,,1000,2024-05-01\n", "B,甲,500,,1500,2024-05-02\n", "S,甲,,400,1100,2024-05-10\n"
	for name, file := range map[string]string{
		"sides":        "单号,客户,借方,贷方,余额,到期日\n" + a + b + receipt + "合计,,1500,400,1100,\n",
		"in English":   "Number,Customer,Debit,Credit,余额,Due Date\n" + a + b + receipt,
		"newest first": "单号,客户,借方金额,贷方金额,余额,到期日\n" + receipt + b + a,
		"signed":       "单号,客户,金额,余额,到期日\nS,甲,-400,1100,\nB,甲,500,1500,2024-05-02\nA,甲,1000,1000,2024-05-01\n",
		"typed":        "单据类型,单号,客户,应收金额,收款金额,余额,到期日\n应收单," + a + "应收单," + b + "收款单," + receipt,
		"a direction":  "单号,客户,摘要,借方,贷方,方向,余额,到期日\nS,甲,收款,,400,贷,400,\nB,甲,销售,500,,借,100,2024-05-02\nA,甲,销售,1000,,借,1100,2024-05-01\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newFixture(t)
			require.Contains(t, s.refusal("column_unclear", file), "running balance")
			s.load(file, "ignore=余额")
			s.load(file)
			require.Equal(t, "1000.00 500.00 -400.00", s.open("2024-06-01", "A", "B", "S"))
		})
	}
}

func TestALedgersDirectionNegatesNoRowAndItsOpeningBalanceIsNotSkipped(t *testing.T) {
	s := newFixture(t)
	job := s.try("单号,客户,摘要,借方,贷方,方向,余额,到期日\n,甲,期初余额,,,贷,900,\nA,甲,销售,100,,贷,800,2024-05-01\n", "ignore=余额")
	require.Equal(t, []string{"2 required number"}, s.rejected(job))
	require.Equal(t, "100.00", s.open("2024-06-01", "A"))
}

func TestEachRowsOwnBalanceRaisesNoQuestion(t *testing.T) {
	s := newFixture(t)
	s.load("单号,客户,借方,贷方,余额,到期日\nA,甲,1000,400,600,2024-05-01\nB,甲,500,,200,2024-05-02\n")
	s.load("单号,客户,期初余额,借方,贷方,期末余额,到期日\nC,甲,900,100,300,700,2024-05-01\nD,甲,50,,,50,2024-05-02\n")
	require.Equal(t, "600.00 200.00 700.00 50.00", s.open("2024-06-01", "A", "B", "C", "D"))
}

func TestAReceiptOfHalfIsNoDebtOfTheOtherHalf(t *testing.T) {
	newFixture(t).refusal("column_unclear", "单号,客户,借方,贷方,余额,到期日\nA,甲,1000,,1000,2024-05-01\nS,甲,,500,500,2024-05-10\n")
}
