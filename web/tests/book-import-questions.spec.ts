import { expect, type Page } from '@playwright/test'
import { readFile } from 'node:fs/promises'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, invite, newMerchant, open, upload } from './gestures'
import { inspect } from './inspect'
import { workbook } from './book-import-workbook'

function region(page: Page, name: string) {
  return page.getByRole('region', { name, exact: true })
}

async function check(page: Page, content: string | Buffer, name = 'report.csv') {
  await upload(page, name, content)
  await click(page, 'Check the file')
}

async function finish(page: Page) {
  await click(page, 'Import')
  await click(page, 'Import another')
}

async function owed(page: Page) {
  type Listed = { items: { number: string; open_amount: string }[] }
  const { items } = await call<Listed>(page, 'GET', '/receivables?state=open')
  return items.map(({ number, open_amount }) => `${number} ${open_amount}`).sort()
}

test('what a file leaves unclear is asked in place, and only once', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const [question, money] = [region(page, 'Question'), region(page, 'Money in the file')]
  await open(page, 'Import')

  await test.step('a column, statuses and a blank balance', async () => {
    const header = '单据编号,客户名称,到期日,应收金额,丙项,单据状态\n'
    const rows = 'A1,华东,2024-05-01,1000,600,甲类\nA2,华东,2024-05-01,500,,\nA3,华南,2024-05-01,80,80,乙类\n'
    await check(page, header + rows)
    await expect(question).toContainText('What does “丙项” hold?')
    await inspect(page, 'book-import-column')
    await question.locator('.el-select').click()
    await page.getByRole('option', { name: 'What is still owed' }).click()
    await page.getByRole('radiogroup', { name: '甲类' }).getByText('Owed').click()
    await inspect(page, 'book-import-status')
    await page.getByRole('radiogroup', { name: '乙类' }).getByText('Void or draft').click()
    await expect(question).toContainText('What does a blank balance mean?')
    await click(question, 'Paid in full')
    await expect(money.locator('td')).toHaveText(['CNY', 'CN¥600.00', 'CN¥900.00', 'CN¥0.00'])
    expect(await owed(page)).toEqual([])
    await finish(page)
    expect(await owed(page)).toEqual(['A1 600.00'])

    const sent = page.waitForRequest((request) => request.method() === 'POST')
    await check(page, header + rows.replace('600', '100'))
    expect([...new URL((await sent).url()).searchParams.keys()].sort()).toEqual(['dry_run', 'filename', 'kind', 'mode'])
    await expect(money).toContainText('CN¥100.00')
    await expect(page.getByRole('alert')).toContainText('A blank balance: Paid in full')
    await inspect(page, 'book-import-remembered')
    await click(page, 'Start afresh')
    await expect(question).toContainText('What does “丙项” hold?')
  })

  await test.step('a sheet, hidden rows and a unit', async () => {
    const header = ['Number', 'Customer', 'Due date', 'Amount']
    const rows = [header, ['B1', 'Bolt', '2024-05-01', 120_000], ['B2', 'Bolt', '2024-05-01', 7000]]
    const sheets = [
      { name: 'April', rows },
      { name: 'May', rows, hidden: 3 },
    ]
    await check(page, workbook(sheets, '#,##0,'), 'report.xlsx')
    await expect(question.getByRole('button')).toHaveText(['April', 'May'])
    await click(question, 'May')
    await click(question, 'Leave them out')
    await click(question, 'Thousands')
    await expect(money).toContainText('CN¥120,000.00')
    await expect(page.getByText('1 hidden row was left out.')).toBeVisible()
  })
})

test('a currency that only the total names is asked for', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  await open(page, 'Import')
  await check(page, '单据编号,客户名称,应收金额,到期日\nA1,甲,120,2024-05-01\n合计（美元）,,120,\n')
  await region(page, 'Question').locator('.el-select').click()
  await page.getByRole('option', { name: 'USD US Dollar' }).click()
  await expect(region(page, 'Money in the file')).toContainText('USD')
  await finish(page)
  expect(await call(page, 'GET', '/receivables')).toMatchObject({ items: [{ amount: '120.00', currency: 'USD' }] })
})

test('a column that tells receipts from invoices is asked about', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  await open(page, 'Import')
  const rows = '应收单,A1,甲,1000,2024-05-01\n收款单,S1,甲,400,2024-05-10\n'
  await check(page, '业务类型,单据编号,客户名称,金额,到期日\n' + rows)
  await region(page, 'Question').locator('.el-select').click()
  await page.getByRole('option', { name: 'Whether it is an invoice, a receipt or a credit' }).click()
  await finish(page)
  expect(await owed(page)).toEqual(['A1 1000.00', 'S1 -400.00'])
})

test('a snapshot is reconciled, confirmed as shown, and remembered', async ({ hongyan, visitor, complaints }) => {
  const page = await newMerchant(hongyan, visitor)
  const header = '单据编号,客户名称,到期日,应收金额,已收金额\n'
  const rows = 'A1,甲,2024-05-01,1000,0\nA2,甲,2024-05-01,2000,2300\nA3,乙,2024-05-01,400,0\n'
  const written = { number: 'A3', customer: '乙', amount: '400', due_date: '2024-05-01' }
  await call(page, 'POST', `/receivables/${(await call(page, 'POST', '/receivables', written)).id}/settle`, {
    date: '2024-05-20',
  })
  const [confirm, start] = [
    page.getByText('Import it all the same', { exact: true }),
    page.getByRole('button', { name: 'Import', exact: true }),
  ]
  const expectFindings = async () => {
    await expect(region(page, 'Money in the file')).toContainText('-CN¥300.00')
    await expect(region(page, 'Against the file’s own total').getByRole('row')).toHaveText([
      /Difference/,
      /应收金额CN¥3,950.00CN¥3,400.00CN¥50.00CN¥500.00/,
      /已收金额.*Agrees/,
    ])
    await expect(region(page, 'Disagreements')).toContainText(/A3.*settled by hand/)
  }

  await open(page, 'Import')
  await upload(page, 'report.csv', `${header}${rows}A4,乙,someday,50,0\n合计,,,3950,2300\n`)
  await choose(page, 'The file holds', 'All that are open')
  await fill(page, { 'As of': '2199-01-01' })
  await page.getByRole('heading', { level: 1 }).click()
  await click(page, 'Check the file')
  await expect(page.getByRole('alert')).toContainText('2199-01-01 is still to come')
  expectRefused(complaints, 422)
  await fill(page, { 'As of': '2024-06-01' })
  await page.getByRole('heading', { level: 1 }).click()
  await click(page, 'Check the file')
  await expectFindings()
  await expect(page.getByRole('alert').filter({ hasText: '应收金额' })).toContainText('own total')
  await expect(start).toBeDisabled()
  await inspect(page, 'book-import-money')

  await confirm.click()
  await expect(start).toBeEnabled()
  await choose(page, 'The file holds', 'Some invoices')
  await choose(page, 'The file holds', 'All that are open')
  await expect(start).toBeDisabled()
  await confirm.click()
  await start.click()
  await expect(page.getByRole('button', { name: 'Import another' })).toBeVisible()
  await expectFindings()
  await inspect(page, 'book-import-result')

  const colleague = await visitor()
  const asUsual = colleague.getByText('As this book’s last file did.')
  await test.step('a colleague imports the mended rejects, which are no snapshot', async () => {
    const download = page.waitForEvent('download')
    await page.getByRole('link', { name: 'Download' }).click()
    const rejects = await readFile(await (await download).path(), 'utf8')
    await invite(page, colleague, 'Finance')
    await open(colleague, 'Import')
    await check(colleague, rejects.replace(',someday,', ',2024-05-01,'))
    await expect(colleague.getByText('Mended rejects close nothing that they lack.')).toBeVisible()
    await finish(colleague)
    expect(await owed(page)).toEqual(['A1 1000.00', 'A2 -300.00', 'A4 50.00'])
  })

  await upload(colleague, 'report.csv', header + rows)
  await expect(asUsual).toBeVisible()
  await click(colleague, 'Check the file')
  await expect(colleague.getByText('Not in the file: A4')).toBeVisible()
  await colleague.getByRole('combobox', { name: 'Book' }).fill('South')
  await colleague.keyboard.press('Tab')
  await expect(colleague.getByText('Those that it lacks stay as they are.')).toBeVisible()
})
