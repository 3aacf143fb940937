<script setup lang="ts">
import { Download } from '@element-plus/icons-vue'
import { ElMessage } from 'element-plus'
import { downloadUrl } from '@/api/client'
import type { RowSelection } from '@/composables/selection'
import { t } from '@/i18n'
import { can } from '@/session'

// Exports the selected rows or, if there are none, all rows that match the query.
const props = defineProps<{ path: string; query?: object; selection?: RowSelection; disabled?: boolean }>()

// The most IDs that fit in a URL.
const maxSelected = 250

function download(format: string): void {
  const selected = [...(props.selection ?? [])]
  if (selected.length > maxSelected) return void ElMessage.error(t('tooManyTicked', { n: maxSelected }))
  const query = selected.length ? { ids: selected.join() } : props.query
  Object.assign(document.createElement('a'), {
    href: downloadUrl(props.path, { ...query, format }),
    download: '',
  }).click()
}
</script>

<template>
  <el-dropdown v-if="can('data:export')" trigger="click" :disabled="disabled" @command="download">
    <el-button :icon="Download" :disabled="disabled">
      {{ selection?.size ? t('exportTicked', { n: selection.size }) : t('export') }}
    </el-button>
    <template #dropdown>
      <el-dropdown-menu>
        <el-dropdown-item command="xlsx">Excel (.xlsx)</el-dropdown-item>
        <el-dropdown-item command="csv">CSV</el-dropdown-item>
      </el-dropdown-menu>
    </template>
  </el-dropdown>
</template>
