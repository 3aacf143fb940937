<script setup lang="ts">
import { setSelected, type RowSelection } from '@/composables/selection'
import { t } from '@/i18n'

defineProps<{ selection: RowSelection; rows: { id: string }[] }>()
</script>

<template>
  <div class="row bar">
    <el-checkbox
      :model-value="rows.every(({ id }) => selection.has(id))"
      @change="setSelected(selection, rows, $event)"
    >
      {{ t('selectPage') }}
    </el-checkbox>
    <slot />
    <el-button v-if="selection.size" size="small" @click="selection.clear()">{{ t('unselect') }}</el-button>
  </div>
</template>

<style scoped>
.bar {
  margin: -4px 0 -14px 10px;
}
@media (width < 720px) {
  .bar {
    margin-left: 0;
  }
}
</style>
