import { ApiError, type Schemas } from '@/api/client'
import { t } from '@/i18n'

export type Field = Schemas['ChannelField']

/** What a field's box holds. A null asks to remove the stored value. */
export type Entry = string | number | boolean | null | undefined

type Config = Record<string, unknown>

export function isSecret(field: Field): boolean {
  return field.type === 'secret' || field.type === 'headers'
}

/** What the boxes start with. A box that can be blank shows its default as a placeholder instead. */
export function entriesOf(fields: Field[], stored: Config = {}): Record<string, Entry> {
  const start = (field: Field): unknown =>
    stored[field.name] ?? (field.type === 'switch' || field.choices ? field.default : undefined)
  return Object.fromEntries(fields.map((field) => [field.name, start(field) as Entry]))
}

function headersIn(field: Field, text: string): Config {
  const lines = text.split('\n').filter((line) => line.trim())
  if (lines.some((line) => !line.includes(':')))
    throw new ApiError({ code: 'invalid_field', field: `config.${field.name}`, detail: t('channels.headersHint') })
  return Object.fromEntries(lines.map((line) => line.split(/:(.*)/, 2).map((part) => part.trim()))) as Config
}

/** The keys to send: only those that were changed. A blank secret stays as it is, and any other blank is removed. */
export function changesOf(fields: Field[], entries: Record<string, Entry>, stored?: Config): Config {
  const before = entriesOf(fields, stored)
  const changes: Config = {}
  for (const field of fields) {
    const typed = entries[field.name]
    const entry = typeof typed === 'string' ? typed.trim() : typed
    if (entry === before[field.name] || (entry === '' && isSecret(field))) continue
    if (field.type === 'headers' && typeof entry === 'string') changes[field.name] = headersIn(field, entry)
    else changes[field.name] = entry === '' ? null : (entry ?? null)
  }
  return changes
}
