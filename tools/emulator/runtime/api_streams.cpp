// Streams and events.
#include <memory>
#include <set>

#include "call.h"
#include "emulator/api.h"
#include "tracing.h"

using namespace cuda_emulator;

struct CUevent_st {
    int number;
    bool timed;
    Site created_at, recorded_at = nullptr;
    Clock clock = {};
    std::shared_ptr<double> milliseconds =
        {};  // Shared with the queued record, which may outlive the event.
};

namespace {

EMULATOR_STATE std::set<cudaEvent_t> events;
int events_made = 0;

template <class Body>
cudaError_t stream_call(const char* name, cudaStream_t handle, Body body) {
    return runtime_call(name, [&](const Call& call) {
        Stream* stream = find_stream(handle);
        return stream == nullptr ? call.refuse_stream() : body(call, *stream);
    });
}

cudaError_t check_event(const Call& call, cudaEvent_t event, const char* kind = "bad-argument") {
    if (events.contains(event)) return cudaSuccess;
    return call.refuse(
        cudaErrorInvalidResourceHandle, kind, "was given an event that does not exist",
        "make an event with cudaEventCreate, and destroy it once, after its last use (lesson 05)");
}

cudaError_t check_timeable(const Call& call, cudaEvent_t event, const char* role) {
    if (const cudaError_t status = check_event(call, event, "bad-event")) return status;
    if (!event->timed) {
        return call.refuse(
            cudaErrorInvalidResourceHandle, "bad-event",
            text("was given a %s event that keeps no time", role), "",
            {{event->created_at, "create it without cudaEventDisableTiming (lesson 05)"}});
    }
    if (event->recorded_at != nullptr) return cudaSuccess;
    return call.refuse(
        cudaErrorInvalidResourceHandle, "bad-event",
        text("was given a %s event that was never recorded", role),
        "call cudaEventRecord on both events, one before the work and one after (lesson 05)");
}

cudaError_t check_reached(const Call& call, cudaEvent_t event, const char* role) {
    if (host_clock().covers(event->clock)) return cudaSuccess;
    return call.refuse(cudaErrorNotReady, "bad-event",
                       text("was called before the %s event was waited for", role),
                       text("call cudaEventSynchronize on the %s event first (lesson 05)", role),
                       {{event->recorded_at, "this only queues the event, and returns at once"}});
}

}  // namespace

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int) {
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return runtime_call("cudaStreamCreate", [&](const Call& call) {
        if (flags > cudaStreamNonBlocking) return call.refuse_value("was given unknown flags");
        return call.answer(
            stream, reinterpret_cast<cudaStream_t>(&create_stream(flags == cudaStreamDefault)));
    });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
    return runtime_call(__func__, [&](const Call&) {
        if (least != nullptr) *least = 0;
        if (greatest != nullptr) *greatest = 0;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return stream_call(__func__, stream, [&](const Call& call, Stream& found) {
        if (reinterpret_cast<cudaStream_t>(&found) != stream)
            return call.refuse(cudaErrorInvalidResourceHandle, "bad-argument",
                               "was given the default stream");
        found.destroyed = true;
        return cudaSuccess;
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return stream_call(__func__, stream, [&](const Call& call, const Stream& found) {
        host_wait(found.number == 0 ? stream_front(found) : found.clock, call.name());
        return cudaSuccess;
    });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return stream_call(__func__, stream, [&](const Call& call, const Stream& found) {
        return host_poll(found.number == 0 ? stream_front(found) : found.clock, call.name())
                   ? cudaSuccess
                   : cudaErrorNotReady;
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return stream_call(__func__, stream, [&](const Call& call, Stream& found) {
        if (const cudaError_t status = check_event(call, event)) return status;
        if (flags > 1) return call.refuse_value("was given unknown flags");
        const Work& work = enqueue_work(found, "the wait", nullptr, event->clock);
        if (Step* step = trace_work(Action::StreamWait, call.name(), work))
            step->event = event->number;
        return cudaSuccess;
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return stream_call(__func__, stream, [&](const Call& call, Stream& found) {
        if (function == nullptr) return call.refuse_value("was given no function");
        const Work& work = enqueue_work(found, "the host function", [=](const Work&) {
            function(data);
            note_results_consumed();
        });
        trace_work(Action::HostFunction, call.name(), work);
        return cudaSuccess;
    });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return runtime_call("cudaEventCreate", [&](const Call& call) {
        if (event == nullptr) return call.refuse_null();
        if (flags > 3) return call.refuse_value("was given unknown flags");
        *event = new CUevent_st{++events_made, (flags & cudaEventDisableTiming) == 0, here()};
        events.insert(*event);
        return cudaSuccess;
    });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return runtime_call(__func__, [&](const Call& call) {
        // The event itself stays, so that no later one gets its address.
        const cudaError_t status = check_event(call, event);
        events.erase(event);
        return status;
    });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return stream_call(__func__, stream, [&](const Call& call, Stream& found) {
        if (const cudaError_t status = check_event(call, event)) return status;
        event->milliseconds = std::make_shared<double>();
        const Work& work = enqueue_work(
            found, "the event",
            [time = event->milliseconds](const Work&) { *time = device_milliseconds(); });
        event->clock = work.clock;
        event->recorded_at = work.site;
        if (Step* step = trace_work(Action::Record, call.name(), work)) step->event = event->number;
        return cudaSuccess;
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return runtime_call(__func__, [&](const Call& call) {
        if (const cudaError_t status = check_event(call, event)) return status;
        host_wait(event->clock, call.name(), event->number);
        return cudaSuccess;
    });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return runtime_call(__func__, [&](const Call& call) {
        if (const cudaError_t status = check_event(call, event)) return status;
        return host_poll(event->clock, call.name(), event->number) ? cudaSuccess
                                                                   : cudaErrorNotReady;
    });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
    return runtime_call(__func__, [&](const Call& call) {
        if (milliseconds == nullptr) return call.refuse_null();
        if (const cudaError_t status = check_timeable(call, start, "start")) return status;
        if (const cudaError_t status = check_timeable(call, stop, "stop")) return status;
        if (const cudaError_t status = check_reached(call, stop, "stop")) return status;
        if (const cudaError_t status = check_reached(call, start, "start")) return status;
        *milliseconds = static_cast<float>(*stop->milliseconds - *start->milliseconds);
        if (Step* step = trace_host(Action::Elapsed, call.name())) {
            step->start_event = start->number;
            step->event = stop->number;
            step->milliseconds = *milliseconds;
        }
        return cudaSuccess;
    });
}
