<script setup lang="ts">
import { Download } from '@element-plus/icons-vue'
import { ElMessage } from 'element-plus'
import { downloadUrl } from '@/api/client'
import type { Ticks } from '@/composables/ticks'
import { t } from '@/i18n'
import { can } from '@/session'

// It exports the rows that are ticked or, with none, all that the query picks.
const props = defineProps<{ path: string; query?: object; ticks?: Ticks; disabled?: boolean }>()

// As many as fit in an address.
const mostTicked = 250

function download(format: string): void {
  const ticked = [...(props.ticks ?? [])]
  if (ticked.length > mostTicked) return void ElMessage.error(t('tooManyTicked', { n: mostTicked }))
  const query = ticked.length ? { ids: ticked.join() } : props.query
  Object.assign(document.createElement('a'), {
    href: downloadUrl(props.path, { ...query, format }),
    download: '',
  }).click()
}
</script>

<template>
  <el-dropdown v-if="can('data:export')" trigger="click" :disabled="disabled" @command="download">
    <el-button :icon="Download" :disabled="disabled">
      {{ ticks?.size ? t('exportTicked', { n: ticks.size }) : t('export') }}
    </el-button>
    <template #dropdown>
      <el-dropdown-menu>
        <el-dropdown-item command="xlsx">Excel (.xlsx)</el-dropdown-item>
        <el-dropdown-item command="csv">CSV</el-dropdown-item>
      </el-dropdown-menu>
    </template>
  </el-dropdown>
</template>
