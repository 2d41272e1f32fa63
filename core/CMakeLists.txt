file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(keycleave_core STATIC ${sources})
target_link_libraries(keycleave_core
    PUBLIC keycleave_settings Qt6::Core absl::flat_hash_map absl::flat_hash_set
    PRIVATE Qt6::Network Qt6::Sql qt6keychain PkgConfig::hiredis PkgConfig::isal PkgConfig::rapidjson hwy::hwy_contrib)
keycleave_precompile(keycleave_core
    <QObject> <QStringList> <absl/container/flat_hash_map.h> <expected>
    <algorithm> <deque> <functional> <future> <map> <span> <thread>)

file(GLOB runtimes CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/facade/*.*)
qt_add_resources(keycleave_core facade PREFIX /facade BASE ${PROJECT_SOURCE_DIR}/resources/facade FILES ${runtimes})
file(GLOB advice CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/advice/*.py)
qt_add_resources(keycleave_core advice PREFIX /advice BASE ${PROJECT_SOURCE_DIR}/resources/advice FILES ${advice})
