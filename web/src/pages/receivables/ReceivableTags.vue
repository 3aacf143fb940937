<script setup lang="ts">
import type { Schemas } from '@/api/client'
import { t } from '@/i18n'
import { isOverpaid } from './books'

defineProps<{ of: Schemas['Receivable'] }>()
</script>

<template>
  <span class="tags">
    <el-tag v-if="of.days_overdue" type="danger" round>{{ t('receivables.late', { n: of.days_overdue }) }}</el-tag>
    <el-tag v-else :type="of.state === 'settled' ? 'success' : 'primary'" round>
      {{ t(`receivables.${of.state}`) }}
    </el-tag>
    <el-tag v-if="of.credit_note" type="info" round>{{ t('receivables.creditNote') }}</el-tag>
    <el-tag v-if="isOverpaid(of)" type="info" round>{{ t('receivables.overpaid') }}</el-tag>
    <el-tag v-if="of.disputed" type="warning" round>{{ t('receivables.disputed') }}</el-tag>
    <el-tag v-if="of.do_not_chase" type="info" round>{{ t('debtors.doNotChase') }}</el-tag>
  </span>
</template>

<style scoped>
.tags {
  display: inline-flex;
  flex-wrap: wrap;
  gap: 4px;
}
</style>
