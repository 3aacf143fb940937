import { watch } from 'vue'
import { api, got, Refusal, session } from '@/api/client'
import { forgetDrafts, loadDrafts } from '@/api/drafts'
import type { catalogue } from '@/locales'

export { session }

export type Scope = Exclude<keyof typeof catalogue.scope, '*'>

// Asking keeps the short-lived token fresh while a page is open, and brings news of a changed role or standing.
const refreshEvery = 60_000

// Scripts cannot see the cookie, so this mark spares a visitor who has none a request that must fail.
const mark = 'signedIn'
watch(session, (now) => (now ? localStorage.setItem(mark, 'yes') : localStorage.removeItem(mark)))

export function can(...scopes: Scope[]): boolean {
  return scopes.every((scope) => session.value?.scopes.includes(scope))
}

export async function refreshSession(): Promise<void> {
  if (!localStorage.getItem(mark)) return
  try {
    const now = await got(api.GET('/session'))
    // Every query on show loads again when the session changes.
    if (JSON.stringify(now) !== JSON.stringify(session.value)) session.value = now
  } catch (error) {
    if (Refusal.of(error).code === 'unauthorized') localStorage.removeItem(mark)
  }
}

/** What the keys of this user's drafts begin with. */
export function draftOwner(): string {
  return `${session.value?.merchant?.id ?? ''}/${session.value?.user.id}/`
}

export async function signOut(): Promise<void> {
  await api.DELETE('/session')
  await forgetDrafts(({ key }) => key.startsWith(draftOwner()))
  localStorage.removeItem(mark)
  location.assign('/sign-in') // A new page holds nothing that the last user saw.
}

export const sessionKnown = Promise.all([refreshSession(), loadDrafts()])
setInterval(() => void refreshSession(), refreshEvery)
// Another tab may have signed in or out, and with that changed the CSRF token.
addEventListener('focus', () => void refreshSession())
