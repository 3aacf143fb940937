<script setup lang="ts">
import { tick, type Ticks } from '@/composables/ticks'
import { t } from '@/i18n'

defineProps<{ ticks: Ticks; rows: { id: string }[] }>()
</script>

<template>
  <div class="row bar">
    <el-checkbox :model-value="rows.every(({ id }) => ticks.has(id))" @change="tick(ticks, rows, $event)">
      {{ t('selectPage') }}
    </el-checkbox>
    <slot />
    <el-button v-if="ticks.size" size="small" @click="ticks.clear()">{{ t('unselect') }}</el-button>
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
