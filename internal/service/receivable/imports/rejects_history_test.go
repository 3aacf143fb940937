package imports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAMendedNumberReplacesNoInstalment(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "C,Acme,5,2024-05-01\n")
	job := s.try(plain + "A,Acme,100,2024-05-01\n,Acme,200,2024-06-01\nB,Acme,7,2024-05-01\nB,Acme,7,2024-06-01\n,Acme,7,2024-07-01\n" +
		",Acme,5,2024-05-20\nD,Acme,30,2024-05-01\n,Acme,40,2024-05-01\n")
	mended := s.rejectsOf(job)
	for number := range strings.SplitSeq("ABCD", "") {
		mended = strings.Replace(mended, ",,Acme", ","+number+",Acme", 1)
	}
	for range 2 {
		require.Equal(t, []string{"5 same_number_and_due_date number"}, s.rejected(s.try(mended)))
		require.Equal(t, "100.00 200.00 7.00 7.00 7.00 5.00 30.00", s.open("2024-06-01", "A", "B", "C", "D"))
	}
}

func TestAMendedNumberReplacesNoInstalmentOfALongFile(t *testing.T) {
	s := newFixture(t)
	var file strings.Builder
	for n := range maxTakenNumbers + 1 {
		fmt.Fprintf(&file, "A%d,Acme,1,2024-05-01\n", n)
	}
	job := s.try(plain + file.String() + "Z,Acme,100,2024-05-01\n,Acme,200,2024-06-01\n")
	s.load(strings.Replace(s.rejectsOf(job), ",,Acme", ",Z,Acme", 1))
	require.Equal(t, "100.00 200.00", s.open("2024-06-01", "Z"))
}

func TestARejectedRowThatIsTypedAgainReplacesNoInstalment(t *testing.T) {
	s := newFixture(t)
	for _, rejected := range []string{"A,Acme,200,2024-06-31", "A,Acme,2OO,2024-06-30", ",Acme,200,2024-06-30"} {
		s.shop = newShop()
		s.load(plain + "A,Acme,100,2024-05-01\n" + rejected + "\n")
		s.load(plain + "B,Acme,1,2024-05-01\n")
		require.Equal(t, "1 created", s.load(plain+"A,Acme,200,2024-06-30\n"), rejected)
		require.Equal(t, "100.00 200.00", s.open("2024-06-01", "A"))
	}
}

func TestAChangedInvoiceThatIsNoRejectedRowIsStillUpdated(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "A,Acme,100,2024-05-01\nA,Acme,200,2024-06-31\nB,Acme,5,2024-05-01\n")
	require.Equal(t, "2 updated", s.load(plain+"A,Acme,120,2024-05-20\nB,Acme,200,2024-06-30\n"))
}

func TestRejectedRowsMayComeBackOneAtATime(t *testing.T) {
	s := newFixture(t)
	s.load(plain + "A,Acme,100,2024-05-01\nA,Acme,100,2024-06-31\nA,Acme,100,2024-09-31\n")
	s.load(plain + "A,Acme,100,2024-06-30\n")
	s.load(plain + "A,Acme,100,2024-09-30\n")
	require.Equal(t, "1 updated", s.load(plain+"A,Acme,100,2024-10-15\n"), "none is waiting any more")
	require.Equal(t, "100.00 100.00 100.00", s.open("2024-06-01", "A"))

	job := s.try(plain + "B,Acme,1,2024-05-01\n,Acme,2,2024-06-01\n,Acme,3,2024-07-01\n")
	lines := strings.SplitAfter(strings.ReplaceAll(s.rejectsOf(job), ",,Acme", ",B,Acme"), "\n")
	s.load(lines[0] + lines[1])
	s.load(lines[0] + lines[2])
	require.Equal(t, "1.00 2.00 3.00", s.open("2024-06-01", "B"))
}
