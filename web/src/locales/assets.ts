import type { Entries } from '.'

export const assets = {
  assets: {
    hint: [
      'Posters and attachments of up to 20 MB, to keep with a campaign or a customer.',
      '海报和附件（单个不超过 20 MB），可关联到活动或客户。',
    ],
    empty: ['No assets yet. Upload a poster or any other file.', '还没有素材，可上传海报或其他文件。'],
    upload: ['Upload', '上传'],
    open: ['Open', '打开'],
    noPreview: ['No preview', '无法预览'],
    link: ['Share link', '分享链接'],
    linkHint: [
      'Anyone who has this link can download the file until {when}.',
      '{when} 前，任何获得此链接的人都可以下载该文件。',
    ],
    deleteAsk: [
      'Delete “{name}”? Its links stop working, and it leaves every campaign and customer.',
      '确定删除“{name}”吗？其链接将失效，并从所有活动和客户中移除。',
    ],
    attached: ['Attachments', '附件'],
    noneAttached: ['Nothing is attached.', '暂无附件。'],
    choose: ['From assets', '从素材选择'],
    attach: ['Attach', '添加'],
    detach: ['Detach', '移除'],
  },
} satisfies Entries
