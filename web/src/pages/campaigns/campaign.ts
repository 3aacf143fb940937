import type { Schemas } from '@/api/client'

export type Campaign = Schemas['Campaign']

/** A campaign with the preflight of that same revision. */
export interface Review {
  campaign: Campaign
  preflight: Schemas['CampaignStatement']
}

/** Whether its figures may change by themselves within seconds. Receipts come for a while after the end. */
export function isMoving({ state, counts, ended_at, sandbox }: Campaign): boolean {
  const receiptsWithin = 10 * 60_000
  const awaitsReceipts = !sandbox && counts.accepted > 0 && Date.now() - Date.parse(ended_at ?? '') < receiptsWithin
  return (
    ['scheduled', 'preparing', 'sending'].includes(state) ||
    counts.sending > 0 ||
    awaitsReceipts ||
    (state === 'cancelled' && counts.pending > 0)
  )
}
