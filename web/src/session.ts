import { watch } from 'vue'
import { api, got, login, ApiError, resume, session, userOf } from '@/api/client'
import { forgetDrafts, loadDrafts } from '@/api/drafts'
import type { catalogue } from '@/locales'

export { resume, session }

export type Scope = Exclude<keyof typeof catalogue.scope, '*'>

// Polling the session renews the short-lived token, and picks up a changed role or merchant state.
const refreshEvery = 60_000

// Scripts cannot read the cookie, so this localStorage key records that there is one. Without the key no session is
// requested. A change of the key makes the other tabs reload their session.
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
    if (ApiError.of(error).code === 'unauthorized' && !session.value) localStorage.removeItem(mark)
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
