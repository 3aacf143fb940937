import type { Entries } from '.'

export const customers = {
  customers: {
    name: ['Name', '姓名'],
    tag: ['Tag', '标签'],
    tags: ['Tags', '标签'],
    pickTag: ['Choose or type a tag', '选择或输入标签'],
    search: ['Name or phone digits', '姓名、手机号或尾号'],
    empty: [
      'No customers yet. Import the file that your shop or CRM exports.',
      '还没有客户。请导入从店铺或 CRM 导出的文件。',
    ],
    new: ['Add a customer', '添加客户'],
    edit: ['Edit the customer', '编辑客户'],
    retagAll: ['Tag the {n} match | Tag all {n} matches', '为全部 {n} 位客户打标签'],
    retag: ['Tag {n} customer | Tag {n} customers', '为 {n} 位客户打标签'],
    addTags: ['Tags to add', '添加标签'],
    removeTags: ['Tags to remove', '移除标签'],
    tagged: ['{n} customer changed | {n} customers changed', '已更新 {n} 位客户'],
    erase: ['Erase', '删除客户'],
    eraseAsk: [
      'Erase this customer? Their unsent messages are cancelled, and their number leaves the message log. An opt-out stays in force. This cannot be undone.',
      '确定删除该客户吗？未发送的短信将被取消，发送记录中的号码将被抹去，退订仍然有效。此操作无法撤销。',
    ],
    consent: ['Consent', '接收意愿'],
    history: ['Messages', '短信记录'],
    noHistory: ['Nothing has been sent to this customer.', '还没有给该客户发过短信。'],
  },
  field: {
    phone: ['Phone', '手机号'],
    name: ['Name', '姓名'],
    tags: ['Tags', '标签'],
    consent_source: ['Where they agreed', '授权来源'],
    consent_at: ['When they agreed', '授权时间'],
  },
  type: {
    text: ['Text', '文本'],
    number: ['Number', '数字'],
    date: ['Date', '日期'],
  },
  attributes: {
    title: ['Attributes', '属性'],
    hint: [
      'What you know of your customers, for use in segments and templates.',
      '客户的属性和标签，可用于圈选人群和填写模板。',
    ],
    empty: [
      'No attributes yet. Each further column of an imported file becomes one.',
      '还没有属性。导入文件中的其他列会自动成为属性。',
    ],
    noTags: [
      'No tags yet. Tag customers in their list, or as you import them.',
      '还没有标签。可在客户列表中或导入时添加。',
    ],
    new: ['New attribute', '新建属性'],
    edit: ['Edit the attribute', '编辑属性'],
    renameHint: [
      'It cannot be renamed while a segment uses it. Templates that use the old name must be changed too.',
      '被人群使用时不能改名；使用旧名称的模板需要同步修改。',
    ],
    retypeHint: ['Every customer’s value must fit the new type.', '所有客户的现有值都须符合新类型。'],
    deleteAsk: [
      'Delete “{name}” and every customer’s value of it? This cannot be undone.',
      '确定删除属性“{name}”及所有客户的该项数据吗？此操作无法撤销。',
    ],
    deleteTagAsk: [
      'Take “{name}” from {n} customer and delete it? | Take “{name}” from {n} customers and delete it?',
      '确定从 {n} 位客户上移除并删除标签“{name}”吗？',
    ],
  },
} satisfies Entries
