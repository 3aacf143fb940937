import { repeatable } from './kinds'
import type { Schemas } from '@/api/client'
import { joined } from '@/format'
import { t } from '@/i18n'
import { bookName } from '@/pages/receivables/books'

export type Mode = 'upsert' | 'snapshot'

export const meanings = ['open', 'paid', 'void', 'credit'] as const
export type Meaning = (typeof meanings)[number]

/** The options that are answered by one of a few values. */
export const valuesOf = {
  blank_balance: ['paid', 'open'],
  unit: ['1', '1000', '10000', '1000000', '100000000'],
  hidden_rows: ['skip', 'include'],
  date_order: ['ymd', 'dmy', 'mdy'],
  decimal_mark: ['point', 'comma'],
} as const
export type Closed = keyof typeof valuesOf

/** Where a file goes. It stays when another file is chosen. */
export interface Target {
  book?: string
  mode?: Mode
  as_of?: string
}

/** The user's answers about one file. The server remembers them for its headers, so nothing else belongs here. */
export type Answers = { [Option in Closed]?: (typeof valuesOf)[Option][number] } & {
  sheet?: string
  encoding?: string
  currency?: string
  lines?: 'reject' | 'sum'
  rejects_of?: string
  forget?: boolean
}

/** For a header, the field that a person has chosen, which is empty to leave the column out. */
export type Choices = Map<string, string>

export function isClosed(option?: string): option is Closed {
  return option !== undefined && Object.hasOwn(valuesOf, option)
}

export function answerLabel(option: Closed, value: string): string {
  const labels: Record<Closed, Record<string, string>> = {
    blank_balance: { paid: t('bookImports.blankPaid'), open: t('bookImports.blankOpen') },
    unit: {
      1: t('bookImports.ones'),
      1000: t('bookImports.thousands'),
      10000: t('bookImports.tenThousands'),
      1000000: t('bookImports.millions'),
      100000000: t('bookImports.hundredMillions'),
    },
    hidden_rows: { skip: t('imports.skip'), include: t('imports.include') },
    date_order: { ymd: t('imports.ymd'), dmy: t('imports.dmy'), mdy: t('imports.mdy') },
    decimal_mark: { point: t('bookImports.point'), comma: t('bookImports.comma') },
  }
  return labels[option][value] ?? value
}

/** Maps a column to a field, and unmaps other columns from that field unless it allows several. */
export function assign(choices: Choices, columns: Schemas['ImportColumn'][], header: string, field: string): void {
  if (repeatable.includes(field)) {
    // The server takes the columns that are named for a field in place of its own choice.
    for (const other of columns)
      if (other.field === field && !choices.has(other.header)) choices.set(other.header, field)
  } else if (field) {
    for (const [other, chosen] of choices) if (chosen === field) choices.delete(other)
  }
  choices.set(header, field)
}

/** Words an option that the server has remembered. */
export function describeRemembered(option: string, value: string): string | undefined {
  if (option === 'book') return `${t('bookImports.book')}: ${bookName(value)}`
  if (option === 'as_of') return `${t('bookImports.asOf')}: ${value}`
  if (option === 'currency') return `${t('bookImports.currency')}: ${value}`
  if (option === 'lines') return t('bookImports.sum')
  if (option === 'blank_balance' || option === 'unit')
    return `${t(`bookImports.${option}`)}: ${answerLabel(option, value)}`
  if (option !== 'status') return undefined
  const words = value.split(', ').map((pair) => pair.slice(pair.indexOf(':') + 1))
  return t('bookImports.rememberedStatuses', { words: joined(words) })
}
