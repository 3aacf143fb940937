import { expect, type Page } from '@playwright/test'
import { readFile } from 'node:fs/promises'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, invite, newMerchant, open, submit } from './gestures'
import { inspect } from './inspect'

async function confirm(page: Page, row: string, verb: string) {
  await click(page.getByRole('row', { name: row }).first(), verb)
  await click(page.getByRole('dialog'), verb)
}

test('an invoice is added, paid in part, disputed, settled and deleted', async ({ hongyan, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  const main = page.getByRole('main')
  await open(page, 'Aging')
  await expect(main).toContainText('No invoices yet')
  await click(page, 'Import from a file')
  await expect(page).toHaveURL(/book-imports/)

  await open(page, 'Debtors')
  await click(page, 'Add a debtor')
  await submit(page, { Name: '<b>Acme</b>', Terms: '月结30天' })
  await open(page, 'Invoices')
  await click(page, 'Add an invoice')
  await fill(page, { Customer: '<b>Acme</b>', 'Invoice date': '2024-01-15', Number: 'INV-1', Amount: '1000.005' })
  await click(page, 'Save')
  await expect(page.getByRole('alert')).toContainText('at most 2 decimals')
  expectRefused(complaints, 422)
  await inspect(page, 'receivable-dialog')
  await submit(page, { Amount: '1000' })
  await expect(main).toContainText('Due date2024-03-01')

  await click(page, 'Record a payment')
  await submit(page, { Date: '2024-03-10', Amount: '400', Reference: 'bank-1' })
  await expect(main).toContainText('Open amountCN¥600.00')
  await expect(page.getByRole('row', { name: 'bank-1' })).toContainText('2024-03-10')
  await click(page, 'Mark as disputed')
  await expect(main.getByText('Disputed', { exact: true })).toBeVisible()
  await inspect(page, 'receivable')
  await click(page, 'Settle')
  await submit(page, {}, 'Settle')
  await expect(main).toContainText('Open amountCN¥0.00')
  await click(page, 'Open again')
  await confirm(page, 'bank-1', 'Remove')
  await expect(main).toContainText('Open amountCN¥1,000.00')
  await click(page, 'Edit')
  await submit(page, { Amount: '900' })
  await expect(main).toContainText('Open amountCN¥900.00')
  await click(page, 'Delete')
  await click(page.getByRole('dialog'), 'Delete')
  await expect(main).toContainText('No invoices yet')
})

test('a payment is typed as people write it, is too much, and bounces', async ({ hongyan, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  const main = page.getByRole('main')
  const invoice = { number: 'INV-1', customer: 'Acme', amount: '1000', due_date: '2024-03-01' }
  await page.goto(`${hongyan.origin}/receivables/${(await call(page, 'POST', '/receivables', invoice)).id}`)
  await click(page, 'Record a payment')
  await fill(page, { Amount: '1,30' })
  await click(page, 'Save')
  await expect(page.getByRole('alert')).toContainText('could be a decimal mark')
  await fill(page, { Date: '2199-01-01', Amount: '￥1,300.00' })
  await click(page, 'Save')
  await expect(page.getByRole('alert')).toContainText('2199-01-01 is still to come')
  expectRefused(complaints, 422)
  await submit(page, { Date: '2024-03-10', Reference: 'bank-1' })
  await expect(main).toContainText('Open amount-CN¥300.00')
  await expect(main.getByText('Overpaid', { exact: true })).toBeVisible()
  await click(page, 'Record a refund')
  await expect(page.getByLabel('Amount', { exact: true })).toHaveValue('-300.00')
  await click(page, 'Cancel')

  await click(page.getByRole('row', { name: 'bank-1' }), 'Bounced')
  await submit(page, {})
  await expect(main).toContainText('Open amountCN¥1,000.00')
  await expect(main).toContainText('days overdue')
  await inspect(page, 'receivable-bounced')
})

test('aging leads to a customer’s invoices, and a leaver hands them over', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const main = page.getByRole('main')
  await call(page, 'POST', '/staff', { code: 's2', name: 'South desk' })
  await open(page, 'Staff')
  await click(page, 'Add a person')
  await choose(page, 'Supervisor', 'South desk (s2)')
  await submit(page, { Code: 's1', Name: 'North desk', Phone: '138 0013 8000', Email: 'north@example.com' })
  await expect(page.getByRole('row', { name: 'North desk' })).toContainText('+8613800138000')
  for (const [number, customer, amount, invoice_date, currency] of [
    ['A-1', 'Acme', '1200000', '2024-01-10'],
    ['A-2', 'Acme', '250000', '2024-04-20'],
    ['A-3', 'Acme', '-50000', '2024-04-25'],
    ['B-1', 'Bolt', '800000', '2024-05-20'],
    ['B-2', 'Bolt', '70', '2024-03-01', 'USD'],
  ])
    await call(page, 'POST', '/receivables', { number, customer, amount, invoice_date, currency, terms: '30 days' })

  await open(page, 'Debtors')
  await click(page.getByRole('row', { name: 'Acme' }), 'Edit')
  await choose(page, 'Owner', 'North desk (s1)')
  await page.getByRole('dialog').getByText('Do not chase').click()
  await submit(page, {})
  await expect(page.getByRole('row', { name: 'Acme' })).toContainText(/Do not chase.*North desk.*1,400,000.00/)
  await inspect(page, 'debtors')

  await open(page, 'Aging')
  await fill(page, { 'As of': '2024-06-01' })
  await page.keyboard.press('Enter')
  await expect(page.getByRole('img', { name: /1-30 days: CN¥250,000.00.*91\+ days: CN¥1,200,000.00/ })).toBeVisible()
  await expect(page.getByRole('region', { name: 'Days sales outstanding' })).toContainText('198 days')
  await expect(page.getByRole('row', { name: 'Unassigned' })).toContainText('800,000.00')
  await inspect(page, 'aging')
  await main.getByText('USD', { exact: true }).click()
  await expect(page.getByRole('row', { name: 'Bolt' })).toContainText('$70.00')
  await main.getByText('CNY', { exact: true }).click()
  await page.getByRole('link', { name: 'Acme' }).click()
  await expect(page.getByRole('row', { name: 'A-3' })).toContainText('Credit note')
  await inspect(page, 'receivables')
  await choose(page, 'Show', 'Overdue')
  await expect(page.getByRole('row')).toHaveText([/Number/, /A-1.*113 days overdue/, /A-2.*12 days overdue/])
  await click(page, 'Export')
  const download = page.waitForEvent('download')
  await page.getByRole('menuitem', { name: 'CSV' }).click()
  expect((await readFile(await (await download).path(), 'utf8')).match(/^\w-\d/gm)).toEqual(['A-2', 'A-1'])

  await open(page, 'Staff')
  await click(page.getByRole('row', { name: 'North desk' }), 'Hand over')
  await choose(page, 'Successor', 'South desk (s2)')
  await submit(page, {}, 'Hand over')
  await expect(page.getByRole('row', { name: 'North desk' })).toContainText('handed over to South desk')
  await inspect(page, 'staff')
  await page.getByRole('link', { name: 'South desk' }).click()
  await expect(page.getByRole('row', { name: 'Acme' })).toHaveCount(3)
  await open(page, 'Staff')
  await confirm(page, 'North desk', 'Reinstate')
  await expect(page.getByRole('link', { name: 'North desk' })).toBeVisible()

  const viewer = await visitor()
  await invite(page, viewer, 'Viewer')
  await open(viewer, 'Staff')
  await expect(viewer.getByRole('row', { name: 'North desk' })).toContainText('+86138****8000')
  await expect(viewer.getByRole('main').getByRole('button')).toHaveCount(0)
})
