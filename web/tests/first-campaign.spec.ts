import { expect } from '@playwright/test'
import { test } from './fixtures'
import { apply, becomeAdministrator, choose, click, fill, open, submit, takeSecret, upload } from './gestures'

const markup = '<img src=x onerror=alert(1)>'
const members = `会员名单
姓名,手机号,城市
${markup},13800000001,上海
会员二,138 0000 0002,上海
会员三,13800000003,上海
会员四,13800000004,北京
会员五,12345,上海
`

test('from the first run to a delivered campaign, by clicks alone', async ({ hongyan, gateway, visitor }) => {
  const page = await visitor()

  await test.step('the administrator approves a merchant', async () => {
    const admin = await visitor()
    await becomeAdministrator(admin, hongyan.link)
    await apply(page, hongyan.origin)
    await admin.reload()
    await click(admin, 'Approve')
    await expect(admin.getByRole('row', { name: 'Tea shop' })).toContainText('Active')
    await click(page, 'Check again')
    await expect(page.getByText('Four steps to your first campaign')).toBeVisible()
  })

  const callbackUrl = await test.step('add a channel, and send at any hour', async () => {
    await open(page, 'Settings')
    await page.getByText('Send marketing only between').click()
    await click(page, 'Save')
    await expect(page.getByText('Saved')).toBeVisible()
    await open(page, 'Channels')
    await click(page, 'New channel')
    await choose(page, 'Type', 'HTTP gateway')
    await submit(page, { Name: 'Our gateway', 'Send URL': gateway.url })
    await click(page, 'Callback URL')
    return takeSecret(page)
  })

  await test.step('import customers, and block one', async () => {
    await open(page, 'Customers')
    await click(page, 'Import customers')
    await expect(page.getByText('Drop a file here')).toBeVisible()
    await upload(page, 'members.csv', members)
    await expect(page.getByText('New attribute: 城市').first()).toBeVisible()
    await click(page, 'Import')
    await expect(page.getByRole('row', { name: '会员五' })).toContainText('12345')
    await open(page, 'Customers')
    await expect(page.getByRole('cell', { name: markup })).toBeVisible()
    await open(page, 'Blacklist')
    await click(page, 'Add to blacklist')
    await submit(page, { Phone: '13800000003' })
  })

  await test.step('build a segment', async () => {
    await open(page, 'Segments')
    await click(page, 'New segment')
    await expect(page.getByText('4 customers match')).toBeVisible()
    await fill(page, { Name: 'Shanghai' })
    await click(page, 'Condition')
    await fill(page, { Value: '上海' })
    await expect(page.getByText('3 customers match')).toBeVisible()
    await page.getByText('Rule text').click()
    await expect(page.getByRole('textbox', { name: 'Rule text' })).toHaveValue('城市 == "上海"')
    await click(page, 'Save')
    await expect(page.getByRole('link', { name: 'Shanghai' })).toBeVisible()
  })

  await test.step('write the campaign, and read its preflight', async () => {
    await open(page, 'Campaigns')
    await click(page, 'New campaign')
    await fill(page, { 'Campaign’s name': 'Spring tea' })
    await choose(page, 'Send to', 'Shanghai')
    await click(page, 'Continue')
    await click(page, 'New template')
    await submit(page, { Name: 'Offer', Signature: '茶铺', Text: '${name}，春茶上市' })
    await expect(page.getByText(`【茶铺】${markup}，春茶上市，拒收请回复R`)).toBeVisible()
    await click(page, 'Continue')
    await click(page, 'Save and review')
    await expect(page.getByText(/^On the blacklist.*−1$/)).toBeVisible()
    await expect(page.getByText(/^Will be sent to\s*2$/)).toBeVisible()
    await click(page, 'Send a test')
    await submit(page, { 'Your team’s phones': '13900000009' }, 'Send')
    await expect.poll(() => gateway.received.length).toBe(1)
  })

  await test.step('launch it, and watch it arrive', async () => {
    await click(page, 'Launch')
    await click(page.getByRole('dialog'), 'Launch')
    await expect(page.getByText('3 of 3 handled')).toBeVisible()
    expect(gateway.received.map(({ to }) => to).sort()).toEqual(['+8613800000001', '+8613800000002', '+8613900000009'])
    expect((await gateway.deliver(callbackUrl)).ok).toBe(true)
    await expect(page.getByRole('button', { name: 'Delivered 2' })).toBeVisible()
    await expect(page.getByRole('row', { name: '138 0000 0003' })).toContainText('On the blacklist')
  })

  await test.step('export it, and find that in the audit log', async () => {
    const download = page.waitForEvent('download')
    await click(page, 'Export')
    await page.getByRole('menuitem', { name: 'CSV' }).click()
    expect((await (await (await download).createReadStream()).toArray()).join('')).toContain('13800000002')
    await open(page, 'Audit log')
    await expect(page.getByRole('row').nth(1)).toContainText(/Exported a campaign.*Owner/)
  })
})
