import QtQuick

// A dial of smoked glass. Speeds are in km/h, and it is drawn in units of its radius.
Item {
    id: dial

    property real speed
    property real cruise
    readonly property real topSpeed: 200

    // In radians clockwise from the right.
    function angleOf(speed) {
        return Math.PI * (0.75 + 1.5 * speed / topSpeed)
    }

    onSpeedChanged: face.requestPaint()
    onCruiseChanged: face.requestPaint()

    Canvas {
        id: face
        anchors.fill: parent

        function arc(radius, from, to, width, style) {
            context.beginPath()
            context.arc(0, 0, radius, from, to)
            stroke(width, style)
        }

        function ray(speed, from, to, width, style) {
            const angle = dial.angleOf(speed)
            context.beginPath()
            context.moveTo(from * Math.cos(angle), from * Math.sin(angle))
            context.lineTo(to * Math.cos(angle), to * Math.sin(angle))
            stroke(width, style)
        }

        function stroke(width, style) {
            context.lineWidth = width
            context.strokeStyle = style
            context.stroke()
        }

        contextType: "2d"
        onPaint: {
            context.reset()
            context.translate(width / 2, height / 2)
            context.scale(width / 200, height / 200)
            const [start, needle] = [dial.angleOf(0), dial.angleOf(dial.speed)]

            const glass = context.createRadialGradient(0, 0, 0, 0, 0, 99)
            glass.addColorStop(0, "#d8080c14")
            glass.addColorStop(0.55, "#b8080c14")
            glass.addColorStop(1, "#e8101a2c")
            context.fillStyle = glass
            context.arc(0, 0, 99, 0, 2 * Math.PI)
            context.fill()
            stroke(0.8, "#5c7396")

            const glow = context.createRadialGradient(0, 0, 0, 0, 0, 93)
            glow.addColorStop(0.6, "#002fa8ff")
            glow.addColorStop(1, "#902fa8ff")
            arc(74, start, needle, 38, glow)
            arc(94, start, dial.angleOf(dial.topSpeed), 2.5, "#2c3a52")
            arc(94, start, needle, 2.5, "#5fd0ff")
            arc(50, 0, 2 * Math.PI, 0.5, "#405c7396")
            for (let speed = 0; speed <= dial.topSpeed; speed += 5) {
                const isMajor = speed % 20 === 0
                ray(speed, isMajor ? 83 : 87, 90, isMajor ? 1.3 : 0.6, isMajor ? "white" : "#8fa0b8")
            }
            ray(dial.cruise, 91, 98.5, 2.5, "#4ade80")
            ray(dial.speed, 52, 96, 1.8, "#ff5a47")
        }
    }

    Repeater {
        model: dial.topSpeed / 20 + 1

        Text {
            required property int index
            readonly property real angle: dial.angleOf(20 * index)

            x: dial.width * (0.5 + 0.355 * Math.cos(angle)) - width / 2
            y: dial.height * (0.5 + 0.355 * Math.sin(angle)) - height / 2
            color: 20 * index <= dial.speed ? "white" : "#8fa0b8"
            font.pixelSize: dial.width * 0.045
            text: 20 * index
        }
    }

    Text {
        id: digits
        anchors { centerIn: parent; verticalCenterOffset: -dial.height * 0.02 }
        color: "white"
        font { pixelSize: dial.width * 0.21; weight: Font.Light }
        text: Math.round(dial.speed)
    }
    Text {
        anchors { horizontalCenter: parent.horizontalCenter; top: digits.baseline; margins: 12 }
        color: "#8fa0b8"
        font { pixelSize: dial.width * 0.04; letterSpacing: 1 }
        text: "km/h"
    }
}
