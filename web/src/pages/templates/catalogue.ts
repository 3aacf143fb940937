import type { Schemas } from '@/api/client'
import { t } from '@/i18n'

export type Filed = Schemas['CatalogueTemplate']
type Signature = Schemas['FiledSignature']

/** One code may be listed twice: for the mainland, and for abroad. */
export function keyOf(filed: Schemas['ProviderTemplate']): string {
  return `${filed.code}/${filed.abroad}`
}

export function labelOf(filed: Filed): string {
  return [filed.name, filed.code, filed.abroad && t('bindings.abroad')].filter(Boolean).join(' · ')
}

/** The state that stands for a review's in a StateTag, where pending means unsent. */
export function tagOf(state: Filed['state']): 'applied' | 'approved' | 'refused' {
  return state === 'pending' ? 'applied' : state
}

export type Carrier = Schemas['CarrierFiling']

export function blocks({ state }: Carrier): boolean {
  return !['filed', 'unproven', 'unknown'].includes(state)
}

/** Of the signatures that serve a template, the one of each name that has got furthest, best first. */
export function signaturesFor(filed: Filed | undefined, listed: Signature[] = []): Signature[] {
  const serves = ({ only_for: use }: Signature): boolean =>
    use === 'codes' ? !filed?.kind || filed.kind === 'code' : !use || (use === 'abroad') === !!filed?.abroad
  const rank = (one: Signature): number =>
    (serves(one) ? 0 : 4) +
    (one.carriers?.some(blocks) && !filed?.abroad ? 1 : { approved: 0, pending: 2, refused: 3 }[one.state])
  return listed
    .filter((one) => filed?.abroad || serves(one))
    .sort((a, b) => rank(a) - rank(b))
    .filter((one, at, all) => all.findIndex(({ name }) => name === one.name) === at)
}
