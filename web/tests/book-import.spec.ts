import { expect, type Page } from '@playwright/test'
import { test } from './fixtures'
import { apply, becomeAdministrator, call, choose, click, fill, open, upload } from './gestures'
import { inspect } from './inspect'

const header = '应收账款明细表\n客户,流水,到期日,应收金额,业务员\n'
const tea = '茶叶铺,A1,01/05/2024,"￥1,200.00",张三\n,A2,02/05/2024,￥300.00,\n小计,,,"￥1,500.00",\n'
const silk = '丝绸行,B1,03/05/2024,￥50.00,王五\n,B2,04/05/2024,<b>五十</b>,\n'

function figure(page: Page, label: string) {
  return page.locator('.tiles > div').filter({ hasText: label }).locator('.value')
}

test('staff and then a report are tried, mapped and imported', async ({ hongyan, visitor }) => {
  const [admin, page] = [await visitor(), await visitor()]
  await apply(page, hongyan.origin)
  await becomeAdministrator(admin, hongyan.link)
  await click(admin, 'Approve')
  await expect(admin.getByRole('row', { name: 'Tea shop' })).toContainText('Active')
  await click(page, 'Check again')
  await expect(page.getByRole('heading', { name: 'Dashboard' })).toBeVisible()

  await page.goto(`${hongyan.origin}/book-imports?kind=staff`)
  await upload(page, 'staff.csv', '工号,姓名,邮箱\nm1,张三,zs@example.com\n')
  await click(page, 'Check the file')
  await click(page, 'Import')
  await expect(page.getByRole('button', { name: 'Import another' })).toBeVisible()
  await expect(figure(page, 'New')).toHaveText('1')

  const tryOut = async (file: string) => {
    await upload(page, 'report.csv', file)
    await click(page, 'Check the file')
    await expect(page.getByRole('alert')).toContainText('no column was found for the number')
    await choose(page, '流水', 'Number')
  }
  await open(page, 'Import')
  await tryOut(header + tea + silk)
  await click(page, 'Check the file')
  await expect(page.getByRole('region', { name: 'Question' })).toContainText('does not settle the order of day')
  await click(page, 'Day, month, year')
  await expect(figure(page, 'New')).toHaveText('3')
  await expect(page.getByText(/1 owner is not among the staff.*王五/)).toBeVisible()
  await expect(page.getByRole('row', { name: 'is not an amount' })).toContainText('丝绸行 · B2')
  await click(page, 'Import')
  await expect(page.getByRole('button', { name: 'Import another' })).toBeVisible()
  await expect(page.getByRole('row', { name: 'is not an amount' })).toContainText('<b>五十</b>')
  await inspect(page, 'book-import')

  await click(page, 'Import another')
  await upload(page, 'report.csv', header + tea)
  await choose(page, 'The file holds', 'All that are open')
  await fill(page, { 'As of': '2024-05-14' })
  await page.getByRole('heading', { level: 1 }).click()
  await click(page, 'Check the file')
  await expect(page.getByText('Not in the file: B1')).toBeVisible()
  await expect(page.getByRole('button', { name: 'Import', exact: true })).toBeDisabled()
  await inspect(page, 'book-import-trial')
  await page.getByText('Import it all the same').click()
  await click(page, 'Import')
  await expect(page.getByRole('button', { name: 'Import another' })).toBeVisible()
  await expect(figure(page, 'Closed')).toHaveText('1')

  type Listed = { items: { number: string }[] }
  const openOn = async (date: string) =>
    (await call<Listed>(page, 'GET', `/receivables?state=open&as_of=${date}`)).items.map(({ number }) => number).sort()
  expect([await openOn('2024-05-13'), await openOn('2024-05-14')]).toEqual([
    ['A1', 'A2', 'B1'],
    ['A1', 'A2'],
  ])
})
