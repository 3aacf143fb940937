import type { Schemas } from '@/api/client'
import { language, t, term } from '@/i18n'
import { can } from '@/session'

export type Channel = Schemas['Channel']
export type Kind = Schemas['ChannelKind']

/** The platform's channels have the routes of a merchant's, under /admin. */
export function root(): '/admin' | '' {
  return can('platform:administer') ? '/admin' : ''
}

/** A text that the server gives in both languages. */
export function inLanguage(words: Schemas['BilingualText'] | undefined): string | undefined {
  return language.value === 'en' ? words?.en : words?.zh
}

/** Puts a channel's code into words, unless it is the provider's own. */
export function explained(code: string): string {
  const words = term('trouble', term('reason', code))
  const status = /^http_(\d{3})$/.exec(words)?.[1]
  return status ? t(status >= '500' ? 'channels.serverError' : 'channels.otherStatus', { status }) : words
}
