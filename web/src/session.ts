import { watch } from 'vue'
import { api, got, login, Refusal, resume, session, userOf } from '@/api/client'
import { forgetDrafts, loadDrafts } from '@/api/drafts'
import type { catalogue } from '@/locales'

export { resume, session }

export type Scope = Exclude<keyof typeof catalogue.scope, '*'>

// Asking keeps the short-lived token fresh while a page is open, and brings news of a changed role or standing.
const refreshEvery = 60_000

// Scripts cannot see the cookie, so this mark spares a visitor who has none a request that must fail. Its changes tell
// the other tabs to ask.
const mark = 'signedIn'
watch(session, (now) => {
  login.lost = undefined
  if (now) announceLogin()
})

export function announceLogin(): void {
  localStorage.setItem(mark, String(Date.now()))
}

export function can(...scopes: Scope[]): boolean {
  return scopes.every((scope) => session.value?.scopes.includes(scope))
}

export async function refreshSession(): Promise<void> {
  if (!session.value && !localStorage.getItem(mark)) return
  try {
    resume(await got(api.GET('/session')))
  } catch (error) {
    if (Refusal.of(error).code === 'unauthorized' && !session.value) localStorage.removeItem(mark)
  }
}

/** What the keys of this user's drafts begin with. */
export function draftOwner(): string {
  return `${userOf()}/`
}

export async function signOut(): Promise<void> {
  await api.DELETE('/session')
  await forgetDrafts(({ key }) => key.startsWith(draftOwner()))
  localStorage.removeItem(mark)
  location.assign('/sign-in') // A new page holds nothing that the last user saw.
}

export const sessionKnown = Promise.all([refreshSession(), loadDrafts()])
setInterval(() => void (login.lost ?? refreshSession()), refreshEvery)
// Another tab may have signed in or out, or finished a draft.
addEventListener('storage', ({ key }) => key === mark && void refreshSession())
addEventListener('focus', () => void Promise.all([refreshSession(), loadDrafts()]))
