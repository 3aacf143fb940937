import type { Schemas } from '@/api/client'

export type PolicyChange = Schemas['ChasePolicy']

/** The server answers with every field, though a change may leave any out. */
export type Policy = Required<Omit<PolicyChange, 'sms_template_id'>> & Pick<PolicyChange, 'sms_template_id'>
