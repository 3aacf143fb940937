export const fieldsOf = {
  receivables: [
    'number',
    'instalment',
    'customer',
    'amount',
    'paid',
    'credited',
    'advance',
    'open_amount',
    'status',
    'invoice_date',
    'due_date',
    'paid_date',
    'terms',
    'owner',
    'disputed',
    'currency',
    'type',
  ],
  staff: ['code', 'name', 'role', 'supervisor_code', 'email', 'phone', 'country_code', 'dingtalk_app', 'wecom_app'],
} as const

export type Kind = keyof typeof fieldsOf

/** The fields that several columns may hold. */
export const repeatable = ['paid', 'credited', 'status', 'type']
