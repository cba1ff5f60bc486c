#include "cudacheck/app/snapshot.hpp"

#include "cudacheck/core/json.hpp"
#include "cudacheck/snapshot/redactor.hpp"
#include "cudacheck/snapshot/snapshot.hpp"

namespace cudacheck {

Json take_snapshot(const Context& context, const DetectOptions& options, bool with_host_name) {
    const Machine seen = detect(context.host, context.tables, options);
    Machine machine = Redactor(seen, context.host, context.tables).facts(seen);
    if (with_host_name) {
        machine.system.host_name = context.host.identity().host_name;
    }
    return snapshot_json(machine, context.host.today());
}

} // namespace cudacheck
