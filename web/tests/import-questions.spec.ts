import { expect, type Page } from '@playwright/test'
import { readFile } from 'node:fs/promises'
import { expectRefused, test } from './fixtures'
import { call, choose, click, fill, newMerchant, open, submit, upload } from './gestures'
import { inspect } from './inspect'

const start = (page: Page) => page.getByRole('button', { name: 'Import', exact: true })

async function begin(page: Page, name: string, content: string | Buffer) {
  await page.goto(`${new URL(page.url()).origin}/imports/new`)
  await upload(page, name, content)
}

async function finish(page: Page) {
  await start(page).click()
  await expect(page.getByRole('button', { name: 'See the customers' })).toBeVisible()
}

async function customers(page: Page) {
  return (await call<{ items: object[] }>(page, 'GET', '/customers')).items
}

test('the wizard asks about countries and refusals once, and can start afresh', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const file = 'Mobile,Country,Suppressed,Q1: born on\n15123456789,DE,no,May 1\n13800138000,CN,yes,1990-05-02\n'
  await begin(page, 'shop.csv', file)
  await expect(page.getByText('"Country" has "DE" on line 2')).toBeVisible()
  await expect(start(page)).toBeDisabled()
  await inspect(page, 'import-country')
  await click(page, 'It gives the phones’ countries')
  await click(page, 'A yes means opted out')
  await choose(page, 'Q1: born on', 'New attribute with another name…')
  await fill(page, { 'Name of the attribute': 'Phone' })
  await click(page, 'Save')
  await expect(page.getByText('no built-in field has')).toBeVisible()
  await submit(page, { 'Name of the attribute': 'Q1: birthday' })
  await expect(page.getByRole('row', { name: /Q1: born on/ })).toContainText(/New attribute: Q1: birthday.*Date/)
  await finish(page)
  expect(await customers(page)).toMatchObject([
    { phone: '+4915123456789', attributes: { Country: 'DE', 'Q1: birthday': '05-01' } },
    { phone: '+8613800138000', consent: { opted_out: true } },
  ])

  await begin(page, 'shop.csv', file)
  await expect(page.getByText('Columns as then: Country, Suppressed')).toBeVisible()
  await expect(start(page)).toBeEnabled()
  await inspect(page, 'import-remembered')
  await click(page, 'Start afresh')
  await expect(page.getByText('"Country" has "DE" on line 2')).toBeVisible()

  await open(page, 'Customers')
  await page.getByRole('link', { name: '+4915123456789' }).click()
  await click(page, 'Edit')
  await expect(page.getByLabel('Q1: birthday')).toHaveValue('05-01')
})

test('a question that follows the choice of the phone has its answers', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  await begin(page, 'orders.csv', 'Buyer Phone,Shipping Phone,Country\n15123456781,13900139001,DE\n')
  await choose(page, 'Buyer Phone', 'Phone')
  await click(page, 'It is an ordinary attribute')
  await finish(page)
  expect(await customers(page)).toMatchObject([{ phone: '+8615123456781', attributes: { Country: 'DE' } }])
})

test('hidden rows are asked about, and text is read in the encoding of the settings', async ({
  hongyan,
  visitor,
  complaints,
}) => {
  const page = await newMerchant(hongyan, visitor)
  const filtered =
    '<table><tr><td>phone</td></tr><tr><td>13800138001</td></tr><tr style="display:none"><td>13800138002</td></tr></table>'
  await begin(page, 'filtered.xls', filtered)
  await expect(start(page)).toBeDisabled()
  await choose(page, 'Hidden rows', 'Leave them out')
  await finish(page)
  await expect(page.getByText('1 hidden row was left out.')).toBeVisible()

  await open(page, 'Settings')
  await choose(page, 'Encoding of files', 'big5 (繁體中文)')
  await click(page, 'Save')
  await expect(page.getByText('Saved')).toBeVisible()
  await begin(page, 'big5.csv', Buffer.from('phone,name\n13800138000,\xb1\x69\xb2\x5b\xab\x54\n', 'latin1'))
  await expect(page.getByText('張涵俊')).toBeVisible()
  await finish(page)
  await expect(page.getByText('The file was read as big5.')).toBeVisible()
  await inspect(page, 'import-encoding')

  await open(page, 'Blacklist')
  await page.getByRole('button', { name: /Import/ }).click()
  await upload(page, 'stop.csv', 'Country,phone\nDE,15123456789\n')
  await click(page.getByRole('dialog'), 'Import')
  await submit(page, { 'Header of the column of countries': 'Country' }, 'Import')
  await expect(page.getByText('+4915123456789')).toBeVisible()
  expectRefused(complaints, 422)
})

test('mended rejects get the tag of the import that a person says they are from', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  for (const tag of ['May', 'June']) {
    await begin(page, `${tag}.csv`, 'phone\n13800138000\n1380013\n')
    await fill(page, { 'Tag everyone in the file': tag })
    await page.getByRole('option', { name: tag }).click()
    await finish(page)
  }
  const download = page.waitForEvent('download')
  await page.getByRole('link', { name: 'Download' }).click()
  const rejects = await readFile(await (await download).path(), 'utf8')

  await begin(page, 'mended.csv', rejects.replace('1380013', '13800138001'))
  await expect(page.getByText('say which import they are from')).toBeVisible()
  await page.getByRole('combobox', { name: 'Rejected by the import' }).press('Enter')
  await page.getByRole('option', { name: /May\.csv/ }).click()
  await expect(page.getByText('Tags: May')).toBeVisible()
  await inspect(page, 'import-mended')
  await finish(page)
  expect(await customers(page)).toContainEqual(expect.objectContaining({ phone: '+8613800138001', tags: ['May'] }))
})

test('a question far down a file is asked in the wizard, with the file still chosen', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const rows = (row: string) => row.repeat(5100)
  const hidden = `<table><tr><td>phone${rows('<tr><td>13800138000')}<tr hidden><td>13800138001</table>`
  await begin(page, 'late.xls', hidden)
  await fill(page, { 'Tag everyone in the file': 'Late' })
  await page.getByRole('option', { name: 'Late' }).click()
  await start(page).click()
  await expect(page.getByText('Nothing was imported')).toBeVisible()
  await choose(page, 'Hidden rows', 'Import them too')
  await finish(page)
  expect(await customers(page)).toMatchObject([{ tags: ['Late'] }, { phone: '+8613800138001', tags: ['Late'] }])

  const abroad = `Mobile,Country\n${rows('13800138000,CN\n')}15123456789,DE\n`
  await begin(page, 'late.csv', abroad)
  await start(page).click()
  await expect(page.getByText('"Country" has "DE" on line 5102')).toBeVisible()
  await expect(page).toHaveURL(/failed=/)
  await page.goto(page.url().replace('new?failed=', ''))
  await page.getByRole('link', { name: 'Answer and import again' }).click()
  await upload(page, 'late.csv', abroad)
  await click(page, 'It gives the phones’ countries')
  await finish(page)
  expect(await customers(page)).toContainEqual(expect.objectContaining({ phone: '+4915123456789' }))
})

test('an encoding that was chosen for one file does not serve for the next', async ({ hongyan, visitor }) => {
  const page = await newMerchant(hongyan, visitor)
  const big5 = Buffer.from('phone,name\n13800138000,\xb1\x69\xb2\x5b\xab\x54\n', 'latin1')
  const gbk = Buffer.from('phone,name\n13800138000,\xd5\xc5\xce\xb0\n', 'latin1')
  await begin(page, 'big5.csv', big5)
  await choose(page, 'Encoding', 'big5 (繁體中文)')
  await expect(page.getByText('張涵俊')).toBeVisible()
  await page.reload()
  await expect(page.getByText('張涵俊')).toBeVisible()
  await upload(page, 'gbk.csv', gbk)
  await expect(page.getByText('张伟')).toBeVisible()
  await finish(page)
  expect(await customers(page)).toMatchObject([{ name: '张伟' }])

  await open(page, 'Blacklist')
  await page.getByRole('button', { name: /Import/ }).click()
  await upload(page, 'big5.csv', big5)
  await choose(page, 'Encoding', 'big5 (繁體中文)')
  await upload(page, 'gbk.csv', gbk)
  await expect(page.getByText('Unicode, or else as in Settings')).toBeVisible()
})
