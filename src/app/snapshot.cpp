#include "cudacheck/app/snapshot.hpp"

#include "cudacheck/detector/redactor.hpp"
#include "cudacheck/detector/snapshot.hpp"

namespace cudacheck {

Json take_snapshot(const Workbench& bench, const DetectOptions& options, bool with_host_name) {
    const Machine seen = detect(bench.host, bench.tables, options);
    Machine machine = Redactor(seen, bench.host, bench.tables).facts(seen);
    if (with_host_name) {
        machine.system.host_name = bench.host.identity().host_name;
    }
    return snapshot_json(machine, bench.host.today());
}

} // namespace cudacheck
