import type { Schemas } from '@/api/client'
import { joined, time } from '@/format'
import { t, term } from '@/i18n'

export function scopeWords(scopes: string[]): string {
  return joined(scopes.map((scope) => term('scope', scope)))
}

export function lastUse(key: Schemas['APIKey']): string {
  return key.last_used_at ? time(key.last_used_at) : t('keys.unused')
}

/** A key that can take another's place in its program. */
export function copyOfKey({ name, granted_scopes }: Schemas['APIKey']): Schemas['NewAPIKey'] {
  return { name, scopes: [...granted_scopes] as Schemas['NewAPIKey']['scopes'] }
}
