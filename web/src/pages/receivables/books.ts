import { api, got, type Schemas } from '@/api/client'
import { useQuery, type Query } from '@/composables/query'
import { t } from '@/i18n'

export const roles = ['sales', 'manager', 'finance', 'legal'] as const
export const addressKinds = ['email', 'phone', 'dingtalk_app', 'wecom_app'] as const

export function roleName(role: string): string {
  const known = roles.find((one) => one === role)
  return known ? t(`staff.roles.${known}`) : role
}

/** Loads everyone, leavers too. */
export function useStaff(): Query<Schemas['StaffMember'][]> {
  return useQuery(async () => {
    const staff: Schemas['StaffMember'][] = []
    let cursor: string | undefined
    do {
      const page = await got(api.GET('/staff', { params: { query: { limit: 1000, cursor } } }))
      staff.push(...page.items)
      cursor = page.next_cursor
    } while (cursor)
    return staff
  })
}

export function useBooks(): Query<string[]> {
  return useQuery(async () => {
    const { items } = await got(api.GET('/receivables/books', { params: { query: { limit: 1000 } } }))
    return items.map((book) => book.name)
  })
}

/** Who answers for a receivable or a debtor, or else the name that leads to nobody. */
export function assignee(of: { owner: string; assignee_name?: string }): string {
  return of.assignee_name ?? (of.owner ? t('receivables.notOnStaff', { name: of.owner }) : t('receivables.unassigned'))
}

export function isOverpaid(of: Schemas['Receivable']): boolean {
  return !of.credit_note && Number(of.open_amount) < 0
}

/** A book's name for people. The API calls the one that nobody has named "default". */
export function bookName(book?: string): string | undefined {
  return book === 'default' ? t('receivables.defaultBook') : book
}
