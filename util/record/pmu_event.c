// SPDX-License-Identifier: GPL-2.0-only
#include "util/record/pmu_event.h"

#include "util/base/scoped.h"

static const char more_privilege[] = "run as root, or set kernel.perf_event_paranoid to 1";

bool pmu_event_has_cpus(const struct plan *plan, const struct pmu *pmu)
{
	ARRAY_FOR_EACH(cpu, &pmu->cpus.ids)
		if (plan_uses_cpu(plan, *cpu))
			return true;
	return false;
}

static void set_rate(struct plan *plan, struct perf_event_attr *attr)
{
	const struct record_request *request = plan->request;

	attr->freq = !request->period;
	attr->sample_period = request->period	 ? request->period :
			      request->frequency ? request->frequency :
						   DEFAULT_FREQUENCY;
}

static enum privilege_scope wanted_scope(const struct plan *plan, const char *modifiers)
{
	bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');

	if (user != kernel)
		return user ? SCOPE_USER : SCOPE_KERNEL;
	return plan->request->scope;
}

static bool set_scope(struct plan *plan, enum privilege_scope scope, struct perf_event_attr *attr,
		      struct error *err)
{
	bool permitted = plan->host->may_sample_kernel;

	if (scope == SCOPE_KERNEL && !permitted) {
		error_set(err, "this user may not sample the kernel");
		return error_remedy(err, "%s", more_privilege);
	}
	if (scope == SCOPE_DEFAULT && !permitted)
		notes_warn(&plan->notes, "Only user code is sampled; for the kernel too, %s.",
			   more_privilege);
	attr->exclude_user = scope == SCOPE_KERNEL;
	attr->exclude_kernel = attr->exclude_hv = scope == SCOPE_USER || !permitted;
	return true;
}

static void set_fields(struct plan *plan, struct perf_event_attr *attr)
{
	const struct record_request *request = plan->request;

	attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT_STRUCT;
	if (request->data_page_size)
		attr->sample_type |= PERF_SAMPLE_DATA_PAGE_SIZE;
	if (request->call_graph)
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (!request->phys_addr && !request->phys_addr_if_permitted)
		return;
	if (plan->host->may_sample_physical)
		attr->sample_type |= PERF_SAMPLE_PHYS_ADDR;
	else if (request->phys_addr)
		notes_warn(&plan->notes, "Physical addresses are left out; for them, %s.",
			   more_privilege);
}

/* "P" is the most that the PMU claims; it is lowered if the kernel refuses that. */
static unsigned precise_level(const struct event_spec *spec)
{
	unsigned level = 0;

	if (strchr(spec->modifiers, 'P'))
		level = pmu_number(spec->pmu, "caps/max_precise", 3);
	for (const char *letter = spec->modifiers; *letter; letter++)
		level += *letter == 'p';
	return MIN(level, 3);
}

struct planned_event *pmu_event_add(struct plan *plan, const struct event_spec *spec,
				    struct error *err)
{
	const struct pmu *pmu = spec->pmu;
	SCOPED_FREE char *name = xasprintf("%s/%s/%s", pmu->name, spec->terms, spec->modifiers);
	struct planned_event *event = plan_add_event(plan, name, pmu->name, pmu->type);

	plan_place_event(plan, event, &pmu->cpus);
	set_rate(plan, &event->attr);
	set_fields(plan, &event->attr);
	event->attr.precise_ip = precise_level(spec);
	event->most_precise = strchr(spec->modifiers, 'P');
	if (!set_scope(plan, wanted_scope(plan, spec->modifiers), &event->attr, err) ||
	    !pmu_apply_terms(pmu, spec->terms, &event->attr, err))
		return NULL;
	if (event->attr.freq)
		event->attr.sample_type |= PERF_SAMPLE_PERIOD;
	return event;
}

bool pmu_event_add_pair(struct plan *plan, const struct pmu *pmu, enum access_types types,
			const struct load_store_recipe *recipe, struct error *err)
{
	struct event_spec loads = { pmu, recipe->load_terms, recipe->modifiers };
	struct event_spec stores = { pmu, "mem-stores", recipe->modifiers };

	if (!pmu_event_has_cpus(plan, pmu))
		return true;
	if (types & WANT_LOADS && !recipe->add(plan, &loads, err))
		return false;
	if (!(types & WANT_STORES))
		return true;
	if (pmu_has(pmu, "events/mem-stores"))
		return recipe->add(plan, &stores, err);
	if (types == WANT_STORES)
		return error_set(err, "the PMU %s samples loads only", pmu->name);
	notes_warn(&plan->notes, "The PMU %s samples loads only, so writers will not be seen.",
		   pmu->name);
	return true;
}

bool pmu_event_blame_hypervisor(const char *feature, struct error *why)
{
	error_set(why, "this is a virtual machine, and its hypervisor does not pass %s on",
		  feature);
	return error_remedy(why, "use a bare-metal machine, such as a cloud's \"metal\" instance");
}
