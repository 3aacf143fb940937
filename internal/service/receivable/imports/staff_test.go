package imports

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hongyan-sms/hongyan/internal/lib/xslices"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/books"
	"github.com/hongyan-sms/hongyan/internal/service/receivable/store"
)

func (s fixture) staff() []string {
	staff, err := store.Staff(s.t.Context(), s.db, s.shop.ID)
	require.NoError(s.t, err)
	return xslices.Map(staff, func(p store.Person) string {
		return fmt.Sprintln(p.Code, p.Name, p.Role, p.SupervisorCode, p.Addresses)
	})
}

func TestStaffArriveByFile(t *testing.T) {
	s := newFixture(t)
	const file = "员工通讯录\n工号,姓名,岗位,直属上级,联系方式,,\n,,,,手机,邮箱,企业微信\n" +
		"001,张三,销售,李四,138 0013 8000,zs@example.com,zhangsan\n002,李四,,,,,\n003,王五,,,123,,\n,赵六,,,,,\n002,,经理,,,,\n合计,5 人,,,,,\n"
	require.Equal(t, "2 created, 1 duplicates, 2 rejected, 2 skipped", s.load(file, "kind=staff", "dry_run"))
	require.Empty(t, s.staff())
	require.Equal(t, []string{"6 phone_invalid addresses.phone", "7 required code"}, s.rejected(s.try(file, "kind=staff")))
	require.Equal(t, "1 updated", s.load("Employee ID,Name,E-mail,Mobile\n001,,new@example.com,\n", "kind=staff"))
	require.Equal(t, []string{
		"001 张三 sales 002 map[email:new@example.com phone:+8613800138000 wecom_app:zhangsan]\n", "002 李四 manager  map[]\n",
	}, s.staff())
}

func TestAFileThatWouldMakeTheStaffInvalidChangesNothing(t *testing.T) {
	s := newFixture(t)
	s.refusal("supervisor_cycle", "code,name,supervisor\na,A,b\nb,B,a\nc,C,\n", "kind=staff")
	var crowd strings.Builder
	for n := range books.MaxStaff + 1 {
		fmt.Fprintf(&crowd, "m%d,N\n", n)
	}
	s.refusal("too_many_staff", "code,name\n"+crowd.String(), "kind=staff")
	s.refusal("too_many_rows", "code,name\n"+strings.Repeat(crowd.String(), 2), "kind=staff")
	s.refusal("column_missing", "name,email\nA,a@example.com\n", "kind=staff")
	require.Empty(t, s.staff())
}

func TestAPhoneIsReadInItsOwnCountry(t *testing.T) {
	s := newFixture(t)
	s.load("code,name,Country Code,Mobile\nm1,Ann,+49,15123456789\nm2,Bo,86,15123456789\nm3,Cy,,\n", "kind=staff")
	staff, err := store.Staff(t.Context(), s.db, s.shop.ID)
	require.NoError(t, err)
	require.Equal(t, []string{"+4915123456789", "+8615123456789", ""},
		[]string{staff[0].Addresses["phone"], staff[1].Addresses["phone"], staff[2].Addresses["phone"]})
}
