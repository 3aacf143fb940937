import { expect } from '@playwright/test'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { expectRefused, test } from './fixtures'
import { call, choose, click, newMerchant } from './gestures'

const passed = { AuditStatus: 'AUDIT_STATE_PASS' }
/** Aliyun's, by action. The template has no kind, and China Mobile has turned down the signature. */
const answers: Record<string, object> = {
  QuerySmsSignList: { SmsSignList: [{ SignName: '茶铺', ...passed }] },
  QuerySmsTemplateList: {
    SmsTemplateList: [{ TemplateCode: 'SMS_1', TemplateName: 'New tea', TemplateContent: '新茶到店', ...passed }],
  },
  GetSmsSign: { SignIspRegisterDetailList: [{ OperatorCode: 'mobile', RegisterStatus: 0 }] },
}

test('an import asks for the kind, and shows the carrier that blocks', async ({ hongyan, visitor, complaints }) => {
  const aliyun = createServer((request, response) =>
    response.end(JSON.stringify({ Code: 'OK', TotalCount: 1, ...answers[String(request.headers['x-acs-action'])] })),
  )
  await once(aliyun.listen(0, '127.0.0.1').unref(), 'listening')
  const endpoint = `http://127.0.0.1:${(aliyun.address() as AddressInfo).port}`
  const page = await newMerchant(hongyan, visitor)
  const config = { access_key_id: 'id', access_key_secret: 'secret', endpoint }
  await call(page, 'POST', '/channels', { name: 'Ali', kind: 'aliyun', config })

  await page.goto(`${hongyan.origin}/templates`)
  await click(page, 'Import from provider')
  const dialog = page.getByRole('dialog')
  await choose(page, 'Provider’s template', 'New tea · SMS_1')
  await expect(dialog).toContainText('China Mobile: filing failed')
  await expect(dialog.getByRole('radio', { checked: true })).toHaveCount(0)
  await click(dialog, 'Import')
  await expect(dialog).toContainText('choose one, since it decides who may be sent it')
  expectRefused(complaints, 422)
  await dialog.getByText('Marketing', { exact: true }).click()
  await click(dialog, 'Import')
  const row = page.getByRole('main').getByRole('row', { name: 'New tea' })
  await expect(row).toContainText('Blocked by carriers')
  await expect(row).not.toContainText('Approved')

  const template = (await call<{ items: { id: string }[] }>(page, 'GET', '/templates')).items[0]
  await call(page, 'POST', '/customers', { phone: '13800138000' })
  const segment = await call(page, 'POST', '/segments', { name: 'Everyone', rule: 'true' })
  const draft = await call(page, 'POST', '/campaigns', {
    name: 'Tea',
    template_id: template?.id,
    segment_ids: [segment.id],
  })
  await page.goto(`${hongyan.origin}/campaigns/${draft.id}`)
  await expect(page.getByText('Carriers block the signature on “Ali”')).toBeVisible()
  await click(page, 'Launch')
  await expect(dialog).toContainText('Carriers block the signature on “Ali”')
  await expect(dialog).toContainText('“Ali” hears no replies')
  expect((await dialog.locator('.el-message-box').boundingBox())?.width).toBeLessThan(600)
  aliyun.close().closeAllConnections()
})
