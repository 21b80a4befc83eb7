// Lets one program hold many small ones: its argument names the scene to play.
#include <cstdio>
#include <map>
#include <string>

inline std::map<std::string, void (*)()> &scenes() {
    static std::map<std::string, void (*)()> all;
    return all;
}

#define SCENE(name)                                                                                \
    void name();                                                                                   \
    const bool name##_known = scenes()[#name] = name;                                              \
    void name()

int main(int, char **arguments) {
    scenes().at(arguments[1])();
    return 0;
}
