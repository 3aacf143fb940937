import type { Entries } from '.'

export const bindings = {
  bindings: {
    approval: ['Approval', '通道审核'],
    manage: ['Channels…', '通道绑定…'],
    title: ['Channels for “{name}”', '“{name}”的通道绑定'],
    hint: [
      'These channels carry only an approved wording. After an edit it needs approval again.',
      '以下通道只发送已通过审核的内容，修改后须重新审核。',
    ],
    none: ['Not submitted', '未提交'],
    channel: ['Channel', '通道'],
    bind: ['Bind', '绑定'],
    submit: ['Submit for review', '提交审核'],
    unbind: ['Withdraw', '撤回'],
    unbindAsk: ['Stop sending this template through “{name}”?', '确定不再通过“{name}”发送此模板吗？'],
    sync: ['Refresh', '刷新状态'],
    code: ['Provider’s template', '服务商模板'],
    noneMatches: [
      'None of the provider’s templates says the same. File this wording with the provider:',
      '服务商处没有内容相同的模板。请向服务商提交以下内容：',
    ],
    byHand: ['Enter it by hand', '手动填写'],
    wording: ['Approved wording', '已通过审核的内容'],
    wordingHint: [
      'As the provider approved it, with its names for the variables, as in {example}.',
      '须与服务商审核通过的内容一致，并使用服务商的变量名，如 {example}。',
    ],
    abroad: ['Outside mainland China', '国际/港澳台'],
    import: ['Import from provider', '从服务商导入'],
    importVerb: ['Import', '导入'],
    filedMarketingHint: [
      'Keeps to the opt-outs, the send window and the caps. Its ending stays as it was filed.',
      '受退订、发送时段和频控限制，结尾与报备内容保持一致。',
    ],
    askKind: [
      'The provider does not say which kind this is. Your choice decides who may be sent it.',
      '服务商未说明此模板的类型。所选类型决定短信可以发给谁。',
    ],
    variables: ['Fill each variable from', '变量对应的字段'],
    variablesHint: [
      'Choose a customer’s field, or keep the name to give the value with each message.',
      '选择客户字段；保留原名则在每次发送时传入。',
    ],
    validity: ['Validity in seconds', '有效期（秒）'],
    validityHint: [
      'A message that is still unsent after this long is dropped. A campaign counts from when it starts sending.',
      '超过有效期仍未发出的短信将不再发送。活动从开始发送时起算。',
    ],
    noLimit: ['No limit', '不限'],
    reasons: {
      template_not_filed: ['The provider no longer lists the template.', '服务商处已没有该模板。'],
      signature_not_filed: ['The provider does not list the signature.', '服务商处没有该签名。'],
      signature_for_other_use: ['The signature is approved for another use.', '该签名不适用于此类短信。'],
      kind_differs: ['The provider has the template as another kind.', '服务商的模板类型与此不同。'],
      wording_differs: ['The provider’s wording is different.', '服务商的模板内容与此不同。'],
      variables_differ: ['The provider’s variables are different.', '服务商的模板变量与此不同。'],
    },
  },
  carriers: {
    line: ['{carrier}: {state}', '{carrier}：{state}'],
    mobile: ['China Mobile', '中国移动'],
    unicom: ['China Unicom', '中国联通'],
    telecom: ['China Telecom', '中国电信'],
    filed: ['filed', '报备成功'],
    unproven: ['filed, not yet proven', '已报备待验证'],
    pending: ['filing under way', '报备中'],
    not_filed: ['not filed', '未报备'],
    failed: ['filing failed', '报备失败'],
    lapsed: ['filing lapsed', '报备失效'],
    unknown: ['filing unknown', '报备状态未知'],
    unsure: ['Filing unknown', '报备状态未知'],
    blockedOn: [
      'Carriers block the signature on “{name}”. Their subscribers may get nothing.',
      '通道“{name}”的签名被运营商拦截，相应号码可能收不到短信。',
    ],
    unknownOn: [
      'It is not known whether carriers have filed the signature on “{name}”.',
      '无法确认通道“{name}”的签名是否已在运营商报备。',
    ],
  },
  reviews: {
    hint: [
      'The platform’s channels carry only the wordings that you approve. A decision is of the version shown.',
      '平台通道只发送经你审核通过的内容，审核结果仅对所示版本有效。',
    ],
    empty: ['No merchant has submitted a template yet.', '还没有商户提交模板。'],
    merchant: ['Merchant', '商户'],
    version: ['{kind}, version {version}', '{kind}，版本 {version}'],
    superseded: ['Edited or deleted since', '此后已被修改或删除'],
    withdraw: ['Withdraw approval', '撤销通过'],
    refuseHint: [
      'The merchant sees this, and may submit again. Its unsent messages will not use this channel.',
      '商户将看到此原因，并可重新提交。尚未发出的短信将不再使用此通道。',
    ],
  },
} satisfies Entries

export const bindingActions = {
  'bind-template': ['Bound or submitted a template', '绑定或提交模板'],
  'unbind-template': ['Withdrew a template from a channel', '撤回模板绑定'],
  'import-template': ['Imported a template', '导入模板'],
  'sync-channel-bindings': ['Refreshed a channel’s templates', '刷新通道的模板状态'],
  'sync-platform-channel-bindings': ['Refreshed a platform channel’s templates', '刷新平台通道的模板状态'],
  'approve-template': ['Approved a template', '通过模板审核'],
  'refuse-template': ['Refused a template', '驳回模板'],
} satisfies Entries
