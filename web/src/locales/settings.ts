import type { Entries } from '.'

export const settings = {
  settings: {
    hint: [
      'Rules for marketing. A change also reaches the messages that are waiting.',
      '营销短信的发送规则，修改后对等待中的短信同样生效。',
    ],
    timezone: ['Time zone', '时区'],
    region: ['Region of numbers', '号码默认地区'],
    currency: ['Currency', '币种'],
    window: ['Send window', '发送时段'],
    windowOn: ['Send marketing only between', '仅在此时段发送营销短信'],
    windowHint: ['In {zone}. Outside it, messages wait.', '时区：{zone}。时段之外的短信会等待。'],
    caps: ['Frequency caps', '频率控制'],
    capsHint: [
      'For each number. Whoever is over a cap is left out, and can be resent to later.',
      '按号码计算。超出上限的短信会被拦截，之后可以补发。',
    ],
    capPer: ['in', '条，每'],
    capHours: ['hours', '小时'],
    addCap: ['Add a cap', '添加规则'],
    consent: ['Consent', '客户授权'],
    consentOn: ['Market only to those whose consent is recorded', '仅向已记录授权的客户发送营销短信'],
    consentHint: [
      'The others are left out, also in campaigns that are under way. Those who refused are always left out.',
      '未记录授权的客户将被拦截，对发送中的活动同样生效。已拒绝的客户始终不会收到。',
    ],
    merchantId: ['Merchant ID', '商户 ID'],
    fileEncoding: ['Encoding of files', '文件编码'],
    fileEncodingHint: [
      'For the CSV files that you import and that are not Unicode. It starts as the one that Excel uses in your region.',
      '用于导入非 Unicode 的 CSV 文件，默认与所在地区的 Excel 一致。',
    ],
    approval: ['Approval', '活动审批'],
    approvalOn: ['A second person must approve each campaign', '活动须由另一位成员审批后才能启动'],
    approvalHint: [
      'Changing the campaign, its template or its segments withdraws the approval.',
      '修改活动、其模板或人群后，审批即失效。',
    ],
  },
} satisfies Entries
