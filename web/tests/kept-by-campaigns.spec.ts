import { expect } from '@playwright/test'
import { expectRefused, test } from './fixtures'
import { call, click, fill, newMerchant, open, submit } from './gestures'

test('an edit or a deletion names the scheduled campaigns', async ({ hongyan, gateway, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  await call(page, 'POST', '/customers', { phone: '13800000001' })
  const channel = await call(page, 'POST', '/channels', { name: 'Ours', kind: 'http', config: { url: gateway.url } })
  const segment = await call(page, 'POST', '/segments', { name: 'Ours', rule: 'true' })
  const template = await call(page, 'POST', '/templates', {
    name: 'Ours',
    kind: 'marketing',
    signature: '茶铺',
    body: '九折',
  })
  const campaign = await call(page, 'POST', '/campaigns', {
    name: 'Spring tea',
    template_id: template.id,
    segment_ids: [segment.id],
    channel_ids: [channel.id],
    send_at: new Date(Date.now() + 86_400_000).toISOString(),
  })
  await call(page, 'POST', `/campaigns/${campaign.id}/launch`)

  async function dismiss(text: string) {
    const note = page.getByRole('alert').filter({ hasText: text })
    await expect(note).toContainText('Spring tea')
    await note.locator('.el-message__closeBtn').click()
    await expect(note).toBeHidden()
  }

  await open(page, 'Templates')
  await click(page, 'Edit')
  await submit(page, { Text: '免费' })
  await dismiss('keep the old text')

  await page.goto(`${hongyan.origin}/segments/${segment.id}`)
  await page.locator('.el-segmented').getByText('Rule text').click()
  await fill(page, { 'Rule text': 'name != nil' })
  await click(page, 'Save')
  await dismiss('keep the old rule')

  for (const list of ['Templates', 'Segments', 'Channels']) {
    await open(page, list)
    await click(page.getByRole('row', { name: 'Ours' }), 'Delete')
    await click(page.getByRole('dialog'), 'Delete')
    await dismiss('campaigns need it')
    await expect(page.getByRole('row', { name: 'Ours' })).toBeVisible()
  }
  expectRefused(complaints, 409)
})
