// Streams and events.
#include <set>

#include "api/call.h"

using namespace cuda_emulator;

struct CUevent_st {
    int number;
    bool timed;
    Site created_at;
    WorkPointer record = nullptr;  // The latest.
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
        "make an event with cudaEventCreate, and destroy it once, after its last use @events");
}

cudaError_t check_timeable(const Call& call, cudaEvent_t event, const char* role) {
    if (const cudaError_t status = check_event(call, event, "bad-event")) return status;
    if (!event->timed) {
        return call.refuse(
            cudaErrorInvalidResourceHandle, "bad-event",
            text("was given a %s event that keeps no time", role), "",
            {{event->created_at, "create it without cudaEventDisableTiming @events"}});
    }
    if (event->record != nullptr) return cudaSuccess;
    return call.refuse(
        cudaErrorInvalidResourceHandle, "bad-event",
        text("was given a %s event that was never recorded", role),
        "call cudaEventRecord on both events, one before the work and one after @events");
}

cudaError_t check_reached(const Call& call, cudaEvent_t event, const char* role) {
    if (event->record->has_ended()) return cudaSuccess;
    return call.refuse(cudaErrorNotReady, "bad-event",
                       text("was called before the %s event was waited for", role),
                       text("call cudaEventSynchronize on the %s event first @events", role),
                       {{event->record->site, "this only queues the event, and returns at once"}});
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
        destroy_stream(found);
        return cudaSuccess;
    });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return stream_call(__func__, stream, [&](const Call& call, const Stream& found) {
        host_wait(work_in(found), call.name());
        return cudaSuccess;
    });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return stream_call(__func__, stream, [&](const Call& call, const Stream& found) {
        return host_poll(work_in(found), call.name()) ? cudaSuccess : cudaErrorNotReady;
    });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return stream_call(__func__, stream, [&](const Call& call, Stream& found) {
        if (const cudaError_t status = check_event(call, event)) return status;
        if (flags > 1) return call.refuse_value("was given unknown flags");
        enqueue_work(
            found,
            {.step = {.action = Action::StreamWait, .name = call.name(), .event = event->number},
             .what = "the wait",
             .needs = {event->record}});
        return cudaSuccess;
    });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
    return stream_call(__func__, stream, [&](const Call& call, Stream& found) {
        if (function == nullptr) return call.refuse_value("was given no function");
        enqueue_work(found, {{Action::HostFunction, call.name()},
                             "the host function",
                             [=](const Work&) { function(data); }});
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
        event->record = enqueue_work(
            found,
            {{.action = Action::Record, .name = call.name(), .event = event->number}, "the event"});
        return cudaSuccess;
    });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return runtime_call(__func__, [&](const Call& call) {
        if (const cudaError_t status = check_event(call, event)) return status;
        host_wait({event->record}, call.name(), event->number);
        return cudaSuccess;
    });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return runtime_call(__func__, [&](const Call& call) {
        if (const cudaError_t status = check_event(call, event)) return status;
        return host_poll({event->record}, call.name(), event->number) ? cudaSuccess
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
        *milliseconds =
            static_cast<float>(stop->record->milliseconds - start->record->milliseconds);
        host_did({Action::Elapsed, call.name(), start->number, stop->number, *milliseconds});
        return cudaSuccess;
    });
}
