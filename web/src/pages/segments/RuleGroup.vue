<script setup lang="ts">
import { conditionOn } from './rules'
import { Close, Plus } from '@element-plus/icons-vue'
import { computed } from 'vue'
import { ApiError } from '@/api/client'
import { concerns } from '@/composables/form'
import { t } from '@/i18n'
import RuleCondition from './RuleCondition.vue'
import type { RuleField, RuleNode } from './rules'

// The path is how the server names this group in an error, such as tree.children[1].
const props = defineProps<{ fields: RuleField[]; path: string; error?: ApiError; readonly?: boolean }>()
const group = defineModel<RuleNode>({ required: true })

const children = computed({
  get: () => group.value.children ?? [],
  set: (children) => (group.value = { ...group.value, children }),
})
const matches = {
  all: { match: 'all', negated: false },
  any: { match: 'any', negated: false },
  none: { match: 'any', negated: true },
  notAll: { match: 'all', negated: true },
} as const
const names = Object.keys(matches) as (keyof typeof matches)[]
const match = computed({
  get: () =>
    names.find(
      (name) => matches[name].match === group.value.match && matches[name].negated === Boolean(group.value.negated),
    ),
  set: (name = 'all') => (group.value = { ...group.value, ...matches[name] }),
})

function add(nested: boolean): void {
  const conditions = props.fields.slice(0, 1).map(conditionOn)
  const inner: RuleNode = { kind: 'group', match: group.value.match === 'all' ? 'any' : 'all', children: conditions }
  children.value = children.value.concat(nested ? inner : conditions)
}

function replace(at: number, child: RuleNode): void {
  children.value = children.value.with(at, child)
}
</script>

<template>
  <div class="group" role="group">
    <el-select v-model="match" :aria-label="t('segments.match')" class="match">
      <el-option v-for="name in names" :key="name" :value="name" :label="t(`segments.${name}`)" />
    </el-select>
    <div class="children">
      <div v-for="(child, at) in children" :key="at" class="child">
        <RuleGroup
          v-if="child.kind === 'group'"
          :model-value="child"
          v-bind="{ fields, error, readonly }"
          :path="`${path}.children[${at}]`"
          class="nested"
          @update:model-value="replace(at, $event)"
        />
        <div v-else>
          <RuleCondition
            v-if="child.kind === 'condition'"
            :model-value="child"
            :fields="fields"
            @update:model-value="replace(at, $event)"
          />
          <el-input
            v-else
            :model-value="child.text"
            :aria-label="t('segments.asText')"
            class="mono"
            @update:model-value="replace(at, { kind: 'text', text: $event })"
          />
          <p v-if="concerns(error, `${path}.children[${at}]`)" class="bad small" role="alert">
            {{ error?.message }}
          </p>
        </div>
        <el-button
          v-if="!readonly"
          :icon="Close"
          text
          circle
          :aria-label="t('remove')"
          @click="children = children.toSpliced(at, 1)"
        />
      </div>
      <p v-if="!children.length && match === 'all'" class="muted">{{ t('segments.noConditions') }}</p>
      <div v-if="!readonly" class="row">
        <el-button :icon="Plus" link type="primary" @click="add(false)">{{ t('segments.condition') }}</el-button>
        <el-button :icon="Plus" link type="primary" @click="add(true)">{{ t('segments.group') }}</el-button>
      </div>
    </div>
  </div>
</template>

<style scoped>
.group,
.children {
  display: grid;
  grid-template-columns: minmax(0, 1fr);
  gap: 10px;
}
.children {
  padding-left: 12px;
  border-left: 2px solid var(--el-color-primary-light-7);
}
.child {
  display: grid;
  grid-template-columns: minmax(0, 1fr) auto;
  align-items: start;
}
.nested {
  padding: 10px;
  background: #1f63a80c;
  border-radius: 8px;
}
.match {
  max-width: 210px;
}
</style>
